import { setFlagsFromString } from 'node:v8';

/**
 * At its usual depth of inlining, V8's optimizer is still at work on the parser when a render is over.
 * Node's own modules load more slowly once a flag has changed, so this is for runs that parse.
 */
export function tuneForOneRender(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
}
