import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    // Many tests start real programs, some of them an API server.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
