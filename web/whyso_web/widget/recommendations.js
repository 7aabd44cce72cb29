// <whyso-recommendations>: asks Whyso for a list, and shows it.

import { stampButtons } from "./buttons.js";
import { cards } from "./cards.js";
import { fill, h } from "./dom.js";
import { showFeedback } from "./feedback.js";
import { legend } from "./findings.js";
import { Frame } from "./frame.js";
import { whenSeen } from "./impressions.js";
import { showMore } from "./more.js";
import { isConsent, LOOK_ATTRIBUTES, QUERY_ATTRIBUTES, queryOf, topicOf, wordsOf } from "./options.js";
import { showProfile } from "./profile.js";
import { hasReasons, isExplained } from "./reasons.js";
import { Showing } from "./showing.js";
import { casesOf, table } from "./table.js";
import { caughtUp, trackImpression, trackSearch, trackView } from "./tracking.js";
import { visitor } from "./visitor.js";

export class Recommendations extends HTMLElement {
  static observedAttributes = [...QUERY_ATTRIBUTES, ...LOOK_ATTRIBUTES, "consent", "token", "heading"];

  #frame = new Frame(this);
  #listening;
  #watching;
  /** The item and the search that were last sent, by their attribute. */
  #recorded = {};

  connectedCallback() {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    visitor.addEventListener("change", () => this.refresh(), { signal });
    visitor.addEventListener("erase", () => this.#frame.notify(), { signal });
    // The back button may bring the page back as it was before a click.
    addEventListener("pageshow", (event) => event.persisted && this.refresh(), { signal });
    this.refresh();
  }

  disconnectedCallback() {
    this.#listening.abort();
    this.#watching?.abort();
  }

  attributeChangedCallback(name, old, value) {
    // The same consent may be news: another tab may have withdrawn it since.
    if (name === "consent") visitor.consent(isConsent(value));
    else if (name === "token" && old !== value) visitor.signIn(value);
    else if (old !== value) this.refresh();
  }

  /** The visitor's id, once they have consented and it is known. */
  get userId() {
    return (visitor.consented && visitor.pass?.user_id) || null;
  }

  /** Erases all that Whyso holds on a visitor who has consented. Rejects if that failed. */
  async erase() {
    if (this.userId) await visitor.erase();
  }

  /** Asks again. */
  refresh() {
    return this.#frame.load(async () => {
      this.#watching?.abort();
      const query = queryOf(this, visitor.consented);
      const { topic, path, body } = query;
      this.#name(topic, visitor.consented, body);
      if (body) this.#frame.showLoading();
      this.#record("viewing", this.getAttribute("viewing"), trackView);
      this.#record("searching", wordsOf(this, "searching"), trackSearch);
      if (!body?.like && !body?.item_id && !body?.query) await caughtUp();
      const answer = body ? await visitor.read(path, body) : { items: [] };
      const cases = this.getAttribute("layout") === "table" ? await casesOf(answer) : null;
      // Only the answer knows a placement's kind.
      return () => this.#showAnswer(query, answer, body?.placement ? topicOf({ ...body, kind: answer.kind }) : topic, cases);
    }, "failed");
  }

  /** A view or a search that was not taken is sent again with the next request, such as when the page gives a new token. */
  #record(name, value, track) {
    if (!visitor.consented || value === this.#recorded[name]) return;
    this.#recorded[name] = value;
    if (value) track(value).then((isTaken) => isTaken || delete this.#recorded[name]);
  }

  /** `cases` are given for a table. */
  #showAnswer(query, answer, topic, cases) {
    const frame = this.#frame;
    const { say } = frame;
    const { items } = answer;
    const showing = new Showing(this, query, answer, say);
    const actions = (item) => this.#actions(item, showing);
    this.#name(topic, items.some(({ source }) => source === "activation"), query.body);
    stampButtons(this, items);
    if (items.length) frame.show("ready", cases ? table(showing, actions, cases) : cards(showing, actions), legend(items, showing));
    else if (this.hasAttribute("placement")) frame.show("empty");
    else if (topic === "better") frame.show("empty", h("p.state", say("empty_better")));
    else if (["personal", "like", "items"].includes(topic)) frame.show("empty", h("p.state", say("empty")));
    else frame.show("empty");
    const onclick = () => showProfile(showing, frame.open);
    fill(frame.tools, visitor.consented && h("button.link", { onclick, "aria-haspopup": "dialog" }, say("data")));
    if (!visitor.consented) frame.notify();
    if (this.hasAttribute("placement") && visitor.consented) this.#watch(answer);
    frame.tell("whyso-load", { answer, user_id: this.userId });
  }

  /** An empty list counts only as an experiment's arm, whose visitors must join as the others' do. */
  #watch({ items, arm, recommendation_id }) {
    this.#watching = new AbortController();
    if (items.length || arm) whenSeen(this.#frame.area, () => trackImpression(recommendation_id), this.#watching.signal);
  }

  #actions(item, showing) {
    const button = (name, onclick) => {
      const about = { "aria-label": showing.say(`${name}_about`, item), "aria-haspopup": "dialog" };
      return h(`button.link.${name}`, { onclick, ...about }, showing.say(name));
    };
    const canSteer = visitor.consented && item.source !== "given";
    return h(
      "div.actions",
      isExplained(showing.answer) && (hasReasons(item) || item.reviews > 0) && button("more", () => showMore(item, showing, this.#frame.open)),
      canSteer && button("feedback", () => showFeedback(item, showing.rest, this.#frame)),
    );
  }

  #name(topic, isPersonal, body) {
    const name = topic === "personal" && !isPersonal ? "general" : topic;
    const { heading, say } = this.#frame;
    fill(heading, this.getAttribute("heading") || (say(`heading_${name}`, { query: body?.query }) ?? say("heading_general")));
  }
}
