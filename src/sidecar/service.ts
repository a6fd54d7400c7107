import {
  type handleClientStreamingCall,
  type sendUnaryData,
  status,
  type UntypedServiceImplementation,
} from '@grpc/grpc-js';
import { messageOf } from '../support/errors.ts';
import type { Upload } from './protocol.ts';
import type { Outcome, Render } from './renders.ts';
import type { SidecarSettings } from './settings.ts';
import { readToEnd } from './upload.ts';

type Handler = handleClientStreamingCall<Upload, object>;

/** An error travels in a header, and clients refuse very large ones. */
const MOST_ERROR_BYTES = 20_000;

/** Argo CD's plugin service. `observe` is called after each render. */
export function pluginHandlers(
  { provideGitCreds, parameters }: SidecarSettings,
  render: Render,
  observe: (outcome: Outcome) => void,
): UntypedServiceImplementation {
  const generateManifest: Handler = async (call, respond) => {
    const cancellation = new AbortController();
    call.on('cancelled', () => cancellation.abort());
    const outcome = await render(call, cancellation.signal);
    observe(outcome);
    if (outcome.result === 'success') respond(null, { manifests: linesOf(outcome.output) });
    else fail(respond, outcome.error);
  };

  return {
    generateManifest,
    // Without discovery, only an Application that names the plugin is sent to it.
    checkPluginConfiguration: (_: unknown, respond: sendUnaryData<object>) => respond(null, { provideGitCreds }),
    matchRepository: always({ isSupported: false, isDiscoveryEnabled: false }),
    getParametersAnnouncement: always({ parameterAnnouncements: parameters }),
  };
}

/** An answer that does not depend on the files. The repo-server still sends them all first. */
function always(answer: object): Handler {
  return (call, respond) =>
    readToEnd(call).then(
      () => respond(null, answer),
      (error) => fail(respond, error),
    );
}

function fail(respond: sendUnaryData<object>, error: unknown): void {
  const details = Buffer.from(`unflap: ${messageOf(error)}`).toString('utf8', 0, MOST_ERROR_BYTES);
  respond({ code: status.UNKNOWN, details });
}

function linesOf(output: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0, end = output.indexOf('\n'); end >= 0; start = end + 1, end = output.indexOf('\n', start)) {
    lines.push(output.subarray(start, end));
  }
  return lines;
}
