import { defineConfig } from 'vitest/config';

// Many tests start real programs, some of them an API server.
const timeouts = { testTimeout: 120_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.ts',
    projects: [
      { test: { ...timeouts, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/e2e/**'] } },
      {
        test: {
          ...timeouts,
          name: 'e2e',
          maxConcurrency: 8,
          include: ['test/e2e/**/*.test.ts'],
          globalSetup: 'test/e2e/fixture/shared.ts',
        },
      },
    ],
  },
});
