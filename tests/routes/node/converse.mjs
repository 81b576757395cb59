// Holds one conversation through @ag-ui/client, which checks every event against the protocol
// and throws on a fault. Reads {url, grant, threadId, tools, say} and prints what the client saw.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { HttpAgent } from "@ag-ui/client";

const { url, grant, threadId, tools, say } = JSON.parse(readFileSync(0, "utf8"));
const agent = new HttpAgent({ url, threadId });
const endings = [];

async function run(resume) {
  let last;
  const onEvent = ({ event }) => {
    last = event;
  };
  await agent.runAgent({ tools, resume, forwardedProps: { grant } }, { onEvent });
  endings.push(last);
  return last.outcome ?? {};
}

for (const content of say) {
  agent.addMessage({ id: randomUUID(), role: "user", content });
  let outcome = await run();
  while (outcome.interrupts || outcome.pendingToolCallIds?.length) {
    for (const toolCallId of outcome.pendingToolCallIds ?? []) {
      agent.addMessage({ id: randomUUID(), role: "tool", toolCallId, content: "filled" });
    }
    const approve = ({ id }) => ({ interruptId: id, status: "resolved", payload: { approved: true } });
    outcome = await run(outcome.interrupts?.map(approve));
  }
}
console.log(JSON.stringify({ endings, messages: agent.messages }));
