// The one visitor that all widgets on a page share. Fires "change" when their answers may have changed.

import { request } from "./api.js";
import { forget, keep, recall } from "./storage.js";
import { inTurn, joinTabs } from "./tabs.js";

const RENEW_AFTER_MS = 24 * 3_600_000;
const WRITE_PATIENCE_MS = 35_000; // `wait=true` answers within 30 seconds

class Visitor extends EventTarget {
  consented = false;
  #accountToken = null;
  /** The anonymous pass that this page last used. Without consent it is a throw-away one, which is stored nowhere. */
  #anonymous = null;
  #asking = null;
  #writing = Promise.resolve();
  // Other tabs must hear of a withdrawal, or they would go on tracking as a visitor whom nobody can erase.
  #tellTabs = joinTabs((message) => (message === "withdrawn" ? this.#setConsent(false) : this.#onErased()));

  constructor() {
    super();
    addEventListener("storage", () => this.#followStoredVisitor());
  }

  consent(isGiven) {
    if (!isGiven) this.#tellTabs("withdrawn");
    this.#setConsent(isGiven);
  }

  #setConsent(isGiven) {
    if (!isGiven) forget();
    if (isGiven === this.consented) return;
    this.consented = isGiven;
    this.#becomeAnother();
  }

  signIn(token) {
    if ((token || null) === this.#accountToken) return;
    this.#accountToken = token || null;
    this.#becomeAnother();
  }

  /**
   * `{user_id, token}`, or null while there is none. Storage is read each time, since tabs share it.
   * A login in another tab deletes the stored pass. This page then goes on under the id that was joined to the account.
   */
  get pass() {
    if (!this.consented) return this.#anonymous;
    if (this.#accountToken) return { user_id: subjectOf(this.#accountToken), token: this.#accountToken };
    return recall("visitor") ?? this.#anonymous;
  }

  /** Asks as this visitor if they consented, and as nobody if not. */
  read(path, body) {
    return this.#withPass(({ token, user_id }) =>
      request(path, { token, body: this.consented ? { ...body, user_id } : body }),
    );
  }

  caseOf(query) {
    return this.#withPass(({ token }) => request("v1/cases", { token, query }));
  }

  profile(language, market) {
    return this.#withPass(async ({ token, user_id }) => ({
      user_id,
      ...(await request("v1/profile", { token, query: { user_id, language, market } })),
    }));
  }

  /**
   * Sends the event that `eventOf` makes for the user's id, and resolves once it shows in reads.
   * Events go one by one, so an undo never overtakes its choice.
   */
  send(eventOf) {
    const post = ({ token, user_id }) =>
      this.consented &&
      request("v1/events", { token, query: { wait: true }, body: { ...eventOf(user_id), user_id }, patience: WRITE_PATIENCE_MS });
    const sent = this.#writing.then(() => this.#withPass(post));
    this.#writing = sent.catch(() => {});
    return sent;
  }

  async steer(choice) {
    await this.send(() => ({ event: "feedback", ...choice }));
    this.dispatchEvent(new Event("change"));
  }

  async erase() {
    await this.send(() => ({ event: "erase_user" }));
    forget();
    this.#tellTabs("erased");
    this.#onErased();
  }

  #onErased() {
    this.dispatchEvent(new Event("erase"));
    this.#becomeAnother();
  }

  #becomeAnother() {
    // The site may have joined the anonymous id to the account, so no later page may use it.
    if (this.consented && this.#accountToken) forget(["visitor"]);
    this.#asking = null;
    this.#anonymous = null;
    this.dispatchEvent(new Event("change"));
  }

  /** When another tab starts a new visitor, as after a logout, this page stops showing the last one's lists. */
  #followStoredVisitor() {
    if (this.consented && this.#anonymous && this.#anonymous.user_id !== this.pass.user_id) this.#becomeAnother();
  }

  /** An anonymous token that has expired, or whose key has gone, gives way to a new one. The page replaces an account's. */
  async #withPass(act, isRetry = false) {
    const isAccount = this.#isAccount;
    const held = this.pass;
    try {
      if (!isAccount && !isFresh(held)) await (this.#asking ??= this.#askForPass());
      const { pass } = this;
      if (!pass) return await this.#withPass(act, isRetry);
      if (!this.#isAccount) this.#anonymous = pass;
      return await act(pass);
    } catch (error) {
      const isReplaced = this.pass?.token !== held?.token;
      if (error.status !== 401 || isRetry || !held || (isAccount && !isReplaced)) throw error;
      if (!isReplaced) this.#hold(null);
      return this.#withPass(act, true);
    }
  }

  get #isAccount() {
    return this.consented && this.#accountToken !== null;
  }

  /** Renews the stored pass, or gets a new one. Of tabs that open together, all use the one that the first gets. */
  #askForPass() {
    const stored = () => (this.consented ? recall("visitor") : null);
    const ask = async () => {
      const old = stored();
      if (isFresh(old)) return;
      const pass = await request("v1/tokens", { method: "POST", token: old?.token });
      // In the meantime, consent may have changed, or another tab may have stored a pass.
      if (asking !== this.#asking || isFresh(stored())) return;
      // A new visitor may be another person, who must not find the last one's clicks.
      if (this.consented && !old) forget(["last-click"]);
      this.#hold({ ...pass, issued: Date.now() });
    };
    const asking = (this.consented ? inTurn(ask) : ask()).finally(() => asking === this.#asking && (this.#asking = null));
    return asking;
  }

  #hold(pass) {
    this.#anonymous = pass;
    if (this.consented) keep("visitor", pass);
  }
}

const isFresh = (pass) => Date.now() - pass?.issued < RENEW_AFTER_MS;

function subjectOf(token) {
  try {
    const base64 = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return String(JSON.parse(new TextDecoder().decode(bytes)).sub);
  } catch {
    throw new Error("the token attribute is not a user token: get one from POST /v1/tokens");
  }
}

export const visitor = new Visitor();
