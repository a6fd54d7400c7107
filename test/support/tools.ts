import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

interface Tool {
  program: string;
  /** A conda-forge package and version, installed when PATH has no suitable program. */
  pinned?: string;
  /** What the program on PATH must say of its version. */
  version?: { args: string[]; matches: RegExp };
}

const helm = (major: number) => ({ args: ['version', '--short'], matches: new RegExp(`^v${major}\\.`) });
const apiServer = (minor: number) => ({ args: ['--version'], matches: new RegExp(`v1\\.${minor}\\.`) });
const argoCd = (version: string) => ({
  program: 'argocd',
  pinned: `argocd-cli=${version}`,
  version: { args: ['version', '--client', '--short'], matches: new RegExp(` v${version.replaceAll('.', '\\.')}\\b`) },
});

export const tools = {
  helm3: { program: 'helm', pinned: 'kubernetes-helm=3.19.0', version: helm(3) },
  helm4: { program: 'helm', pinned: 'kubernetes-helm=4.2.0', version: helm(4) },
  kustomize: { program: 'kustomize', pinned: 'kustomize=5.8.1' },
  'kustomize-5.4': {
    program: 'kustomize',
    pinned: 'kustomize=5.4.3',
    version: { args: ['version'], matches: /^v?5\.4\./ },
  },
  jsonnet: { program: 'jsonnet' },
  kubectl: { program: 'kubectl', pinned: 'kubernetes-client=1.34.3' },
  etcd: { program: 'etcd', pinned: 'etcd=3.4.16' },
  'apiserver-1.33': { program: 'kube-apiserver', pinned: 'kubernetes-server=1.33.4', version: apiServer(33) },
  'apiserver-1.34': { program: 'kube-apiserver', pinned: 'kubernetes-server=1.34.3', version: apiServer(34) },
  'argocd-2.12': argoCd('2.12.3'),
  'argocd-3.4': argoCd('3.4.3'),
  redis: { program: 'redis-server', pinned: 'redis-server=8.8.0' },
  git: { program: 'git' },
  chromium: { program: 'chromium' },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;

const toolsFolder = join(import.meta.dirname, '../../.tools');

function onPath({ program, version }: Tool) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .filter((path) => existsSync(path))
    .find((path) => !version || version.matches.test(spawnSync(path, version.args, { encoding: 'utf8' }).stdout));
}

function installed({ program, pinned }: Tool) {
  if (!pinned) return undefined;
  const prefix = join(toolsFolder, pinned.replace('=', '-'));
  const path = join(prefix, 'bin', program);
  if (!existsSync(path)) {
    const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', pinned];
    spawnSync('micromamba', args, { stdio: ['ignore', 'ignore', 'inherit'] });
  }
  return existsSync(path) ? path : undefined;
}

const found = new Map<ToolName, string | undefined>();

/** The tool's path, if it is on PATH or could be installed. */
export function findTool(name: ToolName) {
  if (!found.has(name)) found.set(name, onPath(tools[name]) ?? installed(tools[name]));
  return found.get(name);
}

export const whyMissing = (name: ToolName) =>
  `${name} is not on PATH${'pinned' in tools[name] ? ', and micromamba could not install it' : ''}`;

export function requireTool(name: ToolName) {
  const path = findTool(name);
  if (!path) throw new Error(whyMissing(name));
  return path;
}
