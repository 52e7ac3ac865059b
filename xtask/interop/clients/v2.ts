// The official TypeScript client, major version 2.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { IDENTITY, run } from "./job.ts";

await run(async ({ server, version }) => {
  const mode = version === "2025-11-25" ? "legacy" : "auto";
  const client = new Client(IDENTITY, { versionNegotiation: { mode } });
  await client.connect(
    "url" in server
      ? new StreamableHTTPClientTransport(new URL(server.url))
      : new StdioClientTransport(server),
  );
  return [client, client.getNegotiatedProtocolVersion()];
});
