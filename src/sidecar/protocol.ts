import type { MethodDefinition, ServiceDefinition } from '@grpc/grpc-js';
import protobuf from 'protobufjs';

// Argo CD's cmpserver/plugin/plugin.proto, reduced to the fields that unflap uses. It declares manifests as
// strings, which have the same wire format as bytes.
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Empty {}
  message Variable { string name = 1; string value = 2; }
  message Metadata { string appRelPath = 2; string checksum = 3; int64 size = 4; repeated Variable env = 5; }
  message File { bytes chunk = 1; }
  message Upload { Metadata metadata = 1; File file = 2; }
  message Manifests { repeated bytes manifests = 1; }
  message Match { bool isSupported = 1; bool isDiscoveryEnabled = 2; }
  message Configuration { bool isDiscoveryConfigured = 1; bool provideGitCreds = 2; }
  message Parameter {
    string name = 1; string title = 2; string tooltip = 3; bool required = 4; string itemType = 5;
    string collectionType = 6; string string = 7; repeated string array = 8; map<string, string> map = 9;
  }
  message Parameters { repeated Parameter parameterAnnouncements = 1; }
`);

export interface Metadata {
  /** The Application's folder within what is sent. */
  readonly appRelPath: string;
  /** The SHA-256 of the archive. */
  readonly checksum: string;
  readonly env: readonly { readonly name: string; readonly value: string }[];
}

/** The first message of a request has the metadata, and each other a piece of a gzip tar. */
export interface Upload {
  readonly metadata: Metadata | null;
  readonly file: { readonly chunk: Buffer } | null;
}

function method(name: string, request: string, response: string): MethodDefinition<object, object> {
  const [input, output] = [root.lookupType(request), root.lookupType(response)];
  return {
    path: `/plugin.ConfigManagementPluginService/${name}`,
    requestStream: request === 'Upload',
    responseStream: false,
    requestSerialize: (message) => input.encode(message).finish() as Buffer,
    requestDeserialize: (bytes) => input.decode(bytes),
    responseSerialize: (message) => output.encode(message).finish() as Buffer,
    responseDeserialize: (bytes) => output.decode(bytes),
  };
}

export const pluginService: ServiceDefinition = {
  generateManifest: method('GenerateManifest', 'Upload', 'Manifests'),
  matchRepository: method('MatchRepository', 'Upload', 'Match'),
  getParametersAnnouncement: method('GetParametersAnnouncement', 'Upload', 'Parameters'),
  checkPluginConfiguration: method('CheckPluginConfiguration', 'Empty', 'Configuration'),
};
