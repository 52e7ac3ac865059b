// Reads a job from stdin and prints what the client made of it. The task judges the report.

import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

export interface Job {
  version: string;
  server: { url: string } | { command: string; args: string[] };
  /** The tools to wait for, since a gateway lists a slow server's later. */
  awaited: string[];
  calls: Call[];
}

interface Client {
  listTools(): Promise<{ tools: { name: string }[] }>;
  callTool(call: Call): Promise<unknown>;
  close(): Promise<void>;
}

export const IDENTITY = { name: "interop", version: "1" };

const DEADLINE_MS = 120_000;

async function listTools(client: Client, awaited: string[]) {
  const deadline = Date.now() + DEADLINE_MS;
  for (;;) {
    const { tools } = await client.listTools();
    const isComplete = awaited.every((name) => tools.some((tool) => tool.name === name));
    if (isComplete || Date.now() > deadline) return tools;
    await setTimeout(1000);
  }
}

export async function run(connect: (job: Job) => Promise<[Client, string | undefined]>) {
  const job = (await json(process.stdin)) as Job;
  const [client, version] = await connect(job);
  try {
    // These clients validate only the results of tools that they have listed.
    const tools = await listTools(client, job.awaited);
    const outcomes = [];
    for (const call of job.calls) {
      try {
        outcomes.push({ result: await client.callTool(call) });
      } catch (error) {
        outcomes.push({ error: String(error) });
      }
    }
    console.log(JSON.stringify({ version, tools, outcomes }));
  } finally {
    await client.close();
  }
}
