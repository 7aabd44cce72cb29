// An app's product screen, with a client that is typed by Whyso's OpenAPI document. docs/api.md runs it.

import createClient from "openapi-fetch";
import type { paths } from "./whyso.js";

function connect(credential: string) {
  const headers = { Authorization: `Bearer ${credential}` };
  return createClient<paths>({ baseUrl: process.env.WHYSO_URL, headers });
}

/** The answer of a call, or else an error that says what to send instead. */
function answerOf<Answer>({ data, error }: { data?: Answer; error?: { detail: string } }): Answer {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const [user_id, viewed] = process.argv.slice(2);

// On your server, after the login. The secret key never goes into the app.
const server = connect(process.env.WHYSO_SECRET_KEY!);
const { token } = answerOf(await server.POST("/v1/tokens", { body: { user_id } }));

// In the app: record the view, and ask for the screen's list.
const app = connect(token);
answerOf(await app.POST("/v1/events", { body: { event: "click", user_id, item_id: viewed } }));
const { items, recommendation_id } = answerOf(
  await app.POST("/v1/recommendations", {
    body: { user_id, placement: "product", like: [viewed], detail: "brief" },
  }),
);
for (const item of items) console.log(`${item.label}: ${item.summary}`);

// Once the list is on the screen, and when an item is tapped. Both count in the placement's report.
answerOf(await app.POST("/v1/events", { body: { event: "impression", user_id, recommendation_id } }));
if (items.length > 0) {
  const item_id = items[0].item_id;
  answerOf(await app.POST("/v1/events", { body: { event: "click", user_id, item_id, recommendation_id } }));
}
