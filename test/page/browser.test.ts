import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { backup, configMap, liveBackup, secret, serve } from '../server/support.ts';
import { describeWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

describeWith(['chromium'], 'the page', () => {
  let browser: Browser;
  let page: Page;
  let bare: string;
  let mishaps: string[];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: toolPath('chromium'), args: [...OFFLINE, '--disable-gpu'] });
    bare = (await serve()).url;
  });
  afterAll(() => browser.close());

  beforeEach(async () => {
    page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    mishaps = [];
    page.on('pageerror', (error) => mishaps.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && mishaps.push(message.text()));
    page.on('request', (request) => !request.url().includes('http://127.0.0.1:') && mishaps.push(request.url()));
  });
  afterEach(async () => {
    await page.close();
    expect(mishaps).toEqual([]);
  });

  const eventually = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: 30_000 });
  const textOf = (selector: string) =>
    eventually(async () => (await page.locator(selector).allTextContents()).join('\n'));
  const press = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).first().click();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());

  async function paste(text: string) {
    await page.locator('textarea').click();
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await page.keyboard.press('ControlOrMeta+V');
  }

  it('names the cause in a pasted example, and shows what a switched-off rule leaves', async () => {
    await page.goto(bare);
    await paste(backup);
    await textOf('.card').toMatch(/cause.*"redOnlyRootFilesystem" \(did you mean "readOnlyRootFilesystem"/);
    await textOf('.summary').toMatch(/Nothing left to flap.*1 Objects1 Rewritten0 May flap/);
    await textOf('del').toContain('value: ""');
    await textOf('.why').toMatch(/^empty-envThe cluster or an operator.*\nquantities.*\nnulls/);

    await press(/^Rules/);
    await page.getByRole('checkbox', { name: /^empty-env/ }).uncheck();
    await textOf('.verdict').toBe('1 object may still flapempty-env is off');
    await textOf('del').not.toContain('value: ""');
    await press('Reset');
    await textOf('h1').toBe('Nothing left to flap');
  });

  it('shows an edit, an error and its fix, and keeps the selection', async () => {
    const folder = folderWith({ 'backup.yaml': backup, 'map.yaml': configMap('map', '{size: small}') });
    await page.goto((await serve([folder])).url);
    await page.getByRole('radio', { name: /ConfigMap/ }).check();
    await textOf('.diff').toContain('size: small');
    writeFileSync(join(folder, 'map.yaml'), configMap('map', '{size: large}'));
    await textOf('.diff').toContain('size: large');
    writeFileSync(join(folder, 'map.yaml'), configMap('map', '['));
    await textOf('[role=alert]').toMatch(/does not render.*map\.yaml:5/);
    writeFileSync(join(folder, 'map.yaml'), configMap('map', '{size: fixed}'));
    await textOf('.diff').toContain('size: fixed');
    await textOf('[role=alert]').toBe('');
  });

  it('keeps markup as text', async () => {
    const name = '<script>throw Error("ran")</script><img src=x onerror="throw 1">';
    await page.goto(bare);
    await paste(configMap(name, `{${JSON.stringify(name)}: 1}`));
    await textOf('.detail h2').toBe(`ConfigMap ${name}`);
    await textOf('.list .name').toBe(name);
    expect(await page.locator('main :is(script, img)').count()).toBe(0);
  });

  it('masks Secrets on screen, and copies and downloads the real output', async () => {
    const output = await outputOf(unflap(['render', '-'], { input: secret('hunter2') }));
    await page.goto(bare);
    await paste(secret('hunter2'));
    await textOf('.diff').toContain('password: "********"');
    expect(await page.content()).not.toContain('hunter2');
    await press('Copy');
    await eventually(clipboard).toBe(output);
    const [download] = await Promise.all([page.waitForEvent('download'), press('Download')]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(output);
  });

  it('takes a dropped file, and copies a remedy', async () => {
    await page.goto(bare);
    const dataTransfer = await page.evaluateHandle(
      (text) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], 'dropped.yaml'));
        return transfer;
      },
      backup.replace('value: api', 'value: 8080'),
    );
    await page.locator('textarea').dispatchEvent('drop', { dataTransfer });
    await textOf('h1').toBe('1 object may still flap or fail');
    await page.locator('.remedy button').click();
    await eventually(clipboard).toContain('value: "8080"');
  });

  it('compares with live objects', async () => {
    await page.goto(bare);
    await press('Try an example');
    await press('Live objects');
    await paste(liveBackup);
    await textOf('h1').toBe('3 objects out of sync with the cluster');
    await textOf('.card').toMatch(/drift.*image.*Desiredexample.com\/backup:2.1Liveexample.com\/backup:2.0/);
    await textOf('.card .badge').toContain('noise, removed by empty-env');
  });

  it('has nothing to copy when there are no objects', async () => {
    await page.goto(bare);
    await paste('# A comment');
    await textOf('h1').toBe('No objects');
    expect(await page.getByRole('button', { name: 'Copy' }).isDisabled()).toBe(true);
  });

  it('lets bad input be corrected', async () => {
    await page.goto(bare);
    await paste('kind: A\n  b: c\n');
    await textOf('[role=alert]').toContain('pasted manifests:2:4');
    await press('Change the input');
    await press('Edit what I pasted');
    await eventually(() => page.locator('textarea').inputValue()).toBe('kind: A\n  b: c\n');
    await page.locator('textarea').fill(backup);
    await page.keyboard.press('ControlOrMeta+Enter');
    await textOf('.detail h2').toBe('Deployment backup');
  });

  it('works by keyboard in half a screen', async () => {
    await page.setViewportSize({ width: 640, height: 720 });
    await page.goto(bare);
    await page.getByRole('button', { name: 'Try an example' }).press('Enter');
    await page.getByRole('button', { name: /unchanged lines/ }).press('Enter');
    await textOf('.diff').toContain('apiVersion: apps/v1');
    for (const key of ['/', 'ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    await textOf('.detail h2').toBe('Service backup');
    await page.keyboard.type('/atomic');
    await textOf('.list small').toBe('HTTPRoute');
    expect(await page.locator('main').evaluate((main) => main.scrollWidth)).toBe(640);
  });

  it('draws only a part of a very long list or object', async () => {
    const long = configMap('long', `{text: ${JSON.stringify('line\n'.repeat(50_000))}}`);
    const many = Array.from({ length: 3000 }, (_, index) => configMap(`map-${index}`));
    await page.goto((await serve(['-'], { input: [long, ...many].join('---\n') })).url);
    await textOf('.counts').toContain('3,001 Objects');
    expect(await page.locator('*').count()).toBeLessThan(4000);
    await page.getByRole('searchbox').fill('map-2999');
    await textOf('.detail h2').toBe('ConfigMap map-2999');
  });

  it('asks for the token, and says when the server has gone', async () => {
    const { url, child } = await serve(['-'], { input: backup, env: { UNFLAP_TOKEN: 'opensesame' } });
    await page.goto(url);
    await page.getByLabel('Token').fill('guess');
    await press('Unlock');
    await textOf('[role=alert]').toContain('did not accept');
    await page.getByLabel('Token').fill('opensesame');
    await press('Unlock');
    await press('Copy');
    await eventually(clipboard).toContain('cpu: 500m');
    child.kill();
    await textOf('[role=alert]').toContain('The server is not answering');
  });
});
