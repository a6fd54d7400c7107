import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { backup, configMap, liveBackup, secret, serve } from '../server/support.ts';
import { describeWith, pathWith, toolPath } from '../support/needs.ts';
import { folderWith, outputOf, unflap } from '../support/run.ts';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

describeWith(['chromium', 'helm3'], 'the page', () => {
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
    await textOf('.card').toMatch(/why it flaps.*"redOnlyRootFilesystem" \(did you mean "readOnlyRootFilesystem"/);
    await textOf('.summary').toMatch(/Nothing left to flap.*1 Objects0 May flap1 Rewritten/);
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

  it('copies no mask as if it were a value', async () => {
    await page.goto(bare);
    await paste(secret('73196428'));
    await page.locator('.remedy button').click();
    await eventually(clipboard).toMatch(/^(?!.*(?:\*{8}|73196428)).*password/s);
  });

  it('compares with live objects', async () => {
    await page.goto(bare);
    await press('Try an example');
    await press('Live objects');
    await paste(liveBackup);
    await textOf('h1').toBe('3 objects out of sync with the cluster');
    await textOf('.card').toMatch(/drift.*image.*In Gitexample.com\/backup:2.1In the clusterexample.com\/backup:2.0/);
    await textOf('.card .badge').toContain('fixed by the rule empty-env');
    await textOf('.application').toContain('With client-side apply, Argo CD shows OutOfSync.');
    await page.getByRole('radio', { name: /Service/ }).check();
    await textOf('.advice').toContain('Sync to create it');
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
    await eventually(() => page.locator('textarea').inputValue()).toBe('kind: A\n  b: c\n');
    await page.locator('textarea').fill(backup);
    await page.keyboard.press('ControlOrMeta+Enter');
    await textOf('.detail h2').toBe('Deployment backup');
  });

  it('opens a long broken paste at its error, and keeps the rest', async () => {
    const long = configMap('long', `\n${'  # Padding, to make the text long.\n'.repeat(20_000)}  a: b\n c: d`);
    await page.goto(bare);
    await paste(`${long}---\n${configMap('last')}`);
    await press('Change the input');
    await textOf('.editor mark').toBe('20006\n');
    await eventually(() => page.locator('textarea:focus').count()).toBe(1);
    await page.keyboard.type(' ');
    await page.keyboard.press('ControlOrMeta+Enter');
    await textOf('.diff').toContain('c: d');
    await page.getByTitle('Change the manifests').click();
    await page.locator('textarea').press('ControlOrMeta+Enter');
    await press('Close');
    await textOf('.list .name').toBe('long\nlast');
  });

  it('warns of a rule that an annotation turns off, after what is out of sync', async () => {
    const annotated = backup.replace('metadata:\n', 'metadata:\n  annotations: {unflap/disable: empty-env}\n');
    await page.goto(bare);
    await paste(annotated);
    await textOf('.verdict').toBe('1 object may still flapempty-env is off');
    await press('Live objects');
    await paste(liveBackup);
    await textOf('h1').toBe('1 object out of sync with the cluster');
    await textOf('.standing .badge').toBe('out of sync\nmay flap');
  });

  it('explains live objects that it cannot use, follows on, and shows where long values differ', async () => {
    const files = (word: string) =>
      configMap('map', JSON.stringify({ line: 'x'.repeat(3000) + word, file: `${'same\n'.repeat(900)}${word} \n` }));
    const folder = folderWith({ 'map.yaml': configMap('map') });
    await page.goto((await serve([folder])).url);
    await press('Live objects');
    await paste(configMap('map') + configMap('other'));
    await textOf('[role=alert]').toMatch(/not compared.*:5: a second object starts here/);
    writeFileSync(join(folder, 'map.yaml'), files('git'));
    await textOf('.last-edit').toContain('ConfigMap map');

    await press('Change them');
    await textOf('.editor mark').toBe('5\n');
    await page.locator('textarea').fill(configMap('other'));
    await press('Compare');
    await textOf('[role=alert]').toMatch(/No live object has.*ConfigMap other/);
    await textOf('h1').toBe('Nothing left to flap');

    await press('Remove them');
    await press('Live objects');
    await paste(files('cluster'));
    await textOf('.card .cell mark').toBe('git\ncluster\ngit\ncluster');
  });

  it('shows only the edit in a chart that generates values, and keeps a renamed object selected', async () => {
    const folder = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'templates/backup.yaml': backup,
      'templates/secret.yaml': secret('"{{ randAlphaNum 20 }}"'),
      'templates/map.yaml': configMap('map'),
    });
    const save = (name: string, text: string) => writeFileSync(join(folder, 'templates', name), text);
    await page.goto((await serve([folder], { env: { PATH: pathWith('helm3') } })).url);
    await page.getByRole('radio', { name: /Secret/ }).check();
    await textOf('.generated .card').toMatch(/^keptstringData.password/);

    save('backup.yaml', backup.replace('backup:2.1', 'backup:2.2'));
    await textOf('.last-edit button').toBe('Deployment backup');
    await textOf('.last-edit .fields').toBe('(spec.template.spec.containers[0].image)');
    await press('Deployment backup');
    await textOf('.edit mark').toBe('1\n2');

    await page.getByRole('radio', { name: /ConfigMap/ }).check();
    save('map.yaml', configMap('renamed'));
    await textOf('.detail h2').toBe('ConfigMap renamed');
    save('secret.yaml', secret('fixed'));
    await press('Secret login');
    await textOf('.edit').toContain('a value that is masked');
  });

  it('ranks an exact name first, and keeps a hit selected', async () => {
    await page.goto(bare);
    await paste(['first', 'web-2', 'web'].map((name) => configMap(name)).join('---\n'));
    await page.getByRole('searchbox').pressSequentially('web');
    await textOf('.list .name').toBe('web\nweb-2');
    await page.getByRole('searchbox').clear();
    await textOf('.list .name').toContain('first');
    await textOf('.detail h2').toBe('ConfigMap web');
  });

  it('retries a dropped request, and follows a restart on another source or none', async () => {
    const stop = ({ child, exited }: Awaited<ReturnType<typeof serve>>) => child.kill() && exited;
    const first = await serve([folderWith({ 'map.yaml': configMap('first') })]);
    const port = ['--port', new URL(first.url).port];
    await page.route('**/page/preview*', (route) => route.abort(), { times: 1 });
    await page.goto(first.url);
    await textOf('[role=alert]').toMatch(/not answering.*Try again/);
    await textOf('.detail h2').toBe('ConfigMap first');

    await stop(first);
    const broken = await serve([folderWith({ 'map.yaml': configMap('second', '[') }), ...port]);
    await textOf('[role=alert]').toContain('does not render');
    await textOf('.detail').toBe('');
    await stop(broken);
    await serve(port);
    await textOf('h1').toBe('Will it stay Synced?');
  });

  it("takes a dropped folder's manifests, and explains a chart", async () => {
    const session = await page.context().newCDPSession(page);
    async function drop(files: Record<string, string>) {
      const data = { items: [], files: [folderWith(files)], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
        await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
      }
    }
    await page.goto(bare);
    await page.locator('textarea').waitFor();
    await drop({ 'Chart.yaml': '' });
    await textOf('[role=alert]').toContain('Run: unflap serve');
    await drop({ 'a.yaml': configMap('a'), 'more/b.yml': configMap('b'), 'values.yaml': 'a: b', 'README.md': '' });
    await textOf('.list .name').toBe('a\nb');
  });

  it('keeps every control in reach on a phone, and says why a copy failed', async () => {
    await page.setViewportSize({ width: 390, height: 760 });
    await page.goto(bare);
    await press('Try an example');
    await page.locator('.counts').waitFor();
    const edges = await page
      .locator('.toolbar > button, .counts label')
      .evaluateAll((controls) => controls.map((control) => control.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThanOrEqual(390);

    await page.route('**/v1/normalize*', (route) => route.abort(), { times: 1 });
    await press('Copy');
    await textOf('[role=alert]').toContain('Copy failed. The server gave no answer.');
    await page.evaluate(() => Object.assign(navigator.clipboard, { write: () => Promise.reject(new Error()) }) && null);
    await press('Copy');
    await textOf('[role=alert]').toContain('Copy failed. The browser did not allow it.');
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
    await page.getByLabel('Token').fill('another');
    await press('Unlock');
    await textOf('[role=alert]').toContain('either (2 tries)');
    await page.getByLabel('Token').fill('opensesame');
    await press('Unlock');
    await press('Copy');
    await eventually(clipboard).toContain('cpu: 500m');
    child.kill();
    await textOf('[role=alert]').toContain('The server is not answering');
  });
});
