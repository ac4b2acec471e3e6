// Live updates and answering in place. Every page works without this script.
//
// The server draws everything: this fetches pages and copies parts of them. A
// card never moves, and its call is never replaced, so a click meant for one
// call cannot land on another.
"use strict";

const pollEvery = 3000;
const patience = 15000;
const lookupsPerPoll = 10;

const list = document.getElementById("cards");
const rows = document.getElementById("rows");
const several = document.getElementById("several");
const toast = document.getElementById("toast");

// Counts the answers that were begun or ended. A page fetched across one is stale.
let changes = 0;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const ticked = () => all(".tick:checked:enabled");
const isBusy = (element) => element.hasAttribute("aria-busy");
const problemOf = (page) => page.querySelector(".problem")?.textContent ?? "There is no answer from toolgate; try again.";

// load returns a page and its status, which is 0 if no answer came.
async function load(url, options) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(patience) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { status: response.status, page };
  } catch {
    return { status: 0, page: document.implementation.createHTMLDocument() };
  }
}

// say shows a message over the page, where it moves nothing.
function say(text, tone, linkText) {
  if (toast.dataset.text === text) {
    return;
  }
  toast.dataset.text = text;
  toast.className = tone;
  toast.replaceChildren(text);
  if (linkText) {
    const link = document.createElement("a");
    link.href = location.pathname + location.search;
    link.textContent = linkText;
    toast.append(" ", link);
  }
}

function hush() {
  delete toast.dataset.text;
  toast.className = "";
  toast.replaceChildren();
}

// Drafts last as long as the tab, so they survive a reload and a new sign-in.
function withDrafts(use) {
  try {
    use(sessionStorage);
  } catch {
    // The browser forbids storage, or it is full. The text is still in its field.
  }
}

function restoreDrafts(root) {
  for (const field of all("[data-draft]", root)) {
    withDrafts((drafts) => {
      field.value ||= drafts.getItem(field.dataset.draft) ?? "";
    });
  }
}

function forgetDraft(form) {
  for (const field of all("[data-draft]", form)) {
    field.value = "";
    withDrafts((drafts) => drafts.removeItem(field.dataset.draft));
  }
}

function countTicks() {
  if (!several) {
    return;
  }
  const count = ticked().length;
  const boxes = all(".tick:enabled").length;
  const tickAll = document.getElementById("tick-all");
  tickAll.checked = count > 0 && count === boxes;
  tickAll.indeterminate = count > 0 && count < boxes;
  document.getElementById("ticked").textContent = `${count} selected`;
  for (const button of all("button", several)) {
    button.disabled = count === 0;
  }
}

// settle gives a card the state and the answer of a fresh copy, in the room that it had.
function settle(card, fresh) {
  const old = card.querySelector(".answer");
  const answer = fresh.querySelector(".answer");
  const typed = old.querySelector("textarea");
  const hadFocus = old.contains(document.activeElement);
  const wasTyping = document.activeElement === typed;
  const isFixed = list.matches(".list") && !answer.querySelector(".problem");
  answer.style[isFixed ? "height" : "minHeight"] = `${old.getBoundingClientRect().height}px`;
  if (isFixed) {
    answer.querySelector(".withdraw")?.remove();
  }
  old.replaceWith(answer);

  if (typed?.value) {
    const field = answer.querySelector("textarea");
    typed.readOnly = !field;
    if (field) {
      field.replaceWith(typed);
    } else {
      answer.append(typed);
    }
  }
  if (hadFocus) {
    const target = wasTyping && typed.isConnected ? typed : answer;
    target.focus({ preventScroll: true });
  }
  card.dataset.state = fresh.dataset.state;
  card.querySelector(".badge").replaceWith(fresh.querySelector(".badge"));
  for (const box of all(".tick", card)) {
    box.disabled = card.dataset.state !== "pending";
  }
}

// merge brings the cards up to date. New ones go after the last.
function merge(page) {
  for (const fresh of all("#cards > article", page)) {
    const card = document.getElementById(fresh.id);
    if (!card) {
      list.append(fresh);
      restoreDrafts(fresh);
    } else if (card.dataset.state !== fresh.dataset.state && !isBusy(card)) {
      settle(card, fresh);
    }
  }
}

// copyLive updates totals, times and links, which the stylesheet keeps from moving a card.
function copyLive(page) {
  document.title = page.title;
  for (const part of all("[data-live]")) {
    const fresh = page.getElementById(part.id);
    const isChanged = fresh && fresh.innerHTML !== part.innerHTML;
    const isChosen = part.matches("select") && !part.selectedOptions[0].defaultSelected;
    if (isChanged && !isChosen && !part.contains(document.activeElement)) {
      part.innerHTML = fresh.innerHTML;
    }
  }
}

// mergeRows adds to the end of a story. The history's list grows at its top, so there it only tells.
function mergeRows(page) {
  const added = all("#rows > li", page).filter((row) => !document.getElementById(row.id));
  if (rows?.matches(".story")) {
    rows.append(...added);
  } else if (added.length > 0 && !toast.matches(".bad")) {
    say("There are newer entries.", "", "Show them");
  }
}

// lookUp asks what became of a card that has left its list.
async function lookUp(card) {
  const before = changes;
  const { status, page } = await load(card.querySelector("h2 a").href);
  if (changes !== before || isBusy(card)) {
    return;
  }
  if (status === 200) {
    merge(page);
  } else if (status === 404) {
    settle(card, document.getElementById("gone").content.firstElementChild.cloneNode(true));
  }
}

async function refresh() {
  const before = changes;
  const { status, page } = await load(location.href);
  if (status === 401) {
    const why = page.querySelector(".notice")?.textContent ?? "You are no longer signed in.";
    say(`${why} What you typed is kept.`, "warn paused", "Sign in");
    return;
  }
  const hasExpired = status === 404 && list?.matches(":not(.list)");
  if (status !== 200 && !hasExpired) {
    if (!toast.matches(".bad")) {
      say(`Updates are paused, and resume by themselves. ${problemOf(page)}`, "warn paused");
    }
    return;
  }
  if (toast.matches(".paused")) {
    hush();
  }
  if (changes !== before) {
    return;
  }
  const absent = all("#cards > article").filter((card) => !page.getElementById(card.id));
  const departed = absent.filter((card) => card.dataset.state === list.dataset.state);
  if (!hasExpired) {
    copyLive(page);
    merge(page);
    mergeRows(page);
  }
  await Promise.all(departed.slice(0, lookupsPerPoll).map(lookUp));
  countTicks();
}

// recover reloads a page that came up without its list, once the list can be had.
async function recover() {
  const { status } = await load(location.href);
  if (status === 200 && !document.activeElement.matches("input, select")) {
    location.reload();
  }
}

async function poll(step) {
  try {
    await step();
  } finally {
    setTimeout(poll, pollEvery, step);
  }
}

// send posts a form, and shows the outcome on each card that it was about.
async function send(form, button) {
  const cards = form === several ? ticked().map((box) => box.closest("article")) : [form.closest("article")];
  if (cards.some(isBusy)) {
    return;
  }
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, button));
  hush();
  changes++;
  cards.forEach((card) => card.setAttribute("aria-busy", "true"));
  const { status, page } = await load(url, { method: "POST", body });
  cards.forEach((card) => card.removeAttribute("aria-busy"));
  changes++;

  if (status === 401) {
    location.reload();
    return;
  }
  if (status === 200) {
    forgetDraft(form);
  }
  const answered = cards.filter((card) => page.getElementById(card.id));
  if (answered.length === 0) {
    say(`Your answer is not confirmed. ${problemOf(page)}`, "bad");
    return;
  }
  for (const card of answered) {
    settle(card, page.getElementById(card.id));
  }
  for (const box of all(".tick:disabled").filter((box) => answered.includes(box.closest("article")))) {
    box.checked = false;
  }
  countTicks();
  confirmAnswer(form, page, answered[0]);
}

function confirmAnswer(form, page, card) {
  if (form !== several) {
    const answer = card.querySelector(".answer");
    answer.focus({ preventScroll: true });
    answer.scrollIntoView({ block: "nearest" });
    return;
  }
  const summary = page.querySelector("main > .notice");
  say(summary.textContent, summary.matches(".problem") ? "bad" : "good");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches("#several, .answer form")) {
    event.preventDefault();
    send(form, event.submitter);
  } else if (event.submitter?.id === "signout") {
    withDrafts((drafts) => drafts.clear());
  }
});

document.addEventListener("click", (event) => {
  // The second tap of two would press whatever has taken the button's place.
  if (event.detail > 1 && event.target.closest(".answer :is(button, a), #several button")) {
    event.preventDefault();
  }
  if (event.target === toast) {
    hush();
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) {
    withDrafts((drafts) => drafts.setItem(target.dataset.draft, target.value));
  }
  if (target.id === "tick-all") {
    all(".tick:enabled").forEach((box) => (box.checked = target.checked));
  }
  if (toast.matches(".good")) {
    hush();
  }
  countTicks();
});

document.documentElement.classList.add("scripted");
restoreDrafts(document);
countTicks();
if (document.body.dataset.address) {
  // The page answers a form. From now on it stands for the page that the form was on.
  history.replaceState(null, "", document.body.dataset.address + location.hash);
}
if (list || rows) {
  setTimeout(poll, pollEvery, refresh);
} else if (document.body.hasAttribute("data-unavailable")) {
  setTimeout(poll, pollEvery, recover);
}
