// The server renders all markup. This sends writes to the API and swaps parts of pages.

const base = document.body.dataset.base;
const POLL_MS = 1000;
const $ = (selector, root = document) => root.querySelector(selector);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function request(method, url, body, type = "application/json") {
  const reply = await fetch(url, { method, body, headers: body === undefined ? {} : { "Content-Type": type } });
  const isJson = reply.headers.get("Content-Type")?.includes("json");
  const content = isJson ? await reply.json() : parse(await reply.text());
  if (reply.ok) return content;
  if (reply.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  throw new Error((isJson ? content.error?.message : $("#error", content)?.textContent) ?? reply.statusText);
}

const api = (method, path, ...rest) => request(method, base + path, ...rest);

// Does some work for a part of the page, which shows its progress or its error.
async function report(part, doing, work) {
  const line = $(".outcome", part);
  line.classList.remove("failed");
  line.textContent = doing;
  try {
    line.textContent = (await work()) ?? "";
  } catch (error) {
    line.classList.add("failed");
    line.textContent = error instanceof TypeError ? "The server cannot be reached." : error.message;
  }
}

// Try it

const form = $("#try");
if (form) {
  const text = $("#text");
  const send = (body) =>
    report(form, "Sending…", async () => {
      const { key } = await api("POST", "/score?wait=0", body, "application/octet-stream");
      location.href = `${base}/ui/conversations/${key}`;
    });
  form.onsubmit = (event) => {
    event.preventDefault();
    send(text.value);
  };
  $("#example").onclick = () => (text.value = text.placeholder);
  $("[type=file]", form).onchange = ({ target }) => target.files[0] && send(target.files[0]);
  form.ondragleave = () => form.classList.remove("dropping");
  document.ondragover = (event) => {
    event.preventDefault();
    form.classList.add("dropping");
  };
  document.ondrop = (event) => {
    form.ondragleave();
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    send(event.dataTransfer.files[0]);
  };
}

// A conversation

let shown = $("#live")?.outerHTML;

async function refresh() {
  const live = $("#live");
  const next = live && $("#live", await request("GET", location.href));
  if (!next || next.outerHTML === shown) return;
  shown = next.outerHTML;
  for (const { id } of live.querySelectorAll("details[open]")) $(`#${id}`, next)?.setAttribute("open", "");
  $("#live").replaceWith(next);
}

async function follow() {
  while ($("#live")?.dataset.status === "pending") {
    await pause(POLL_MS);
    if (!document.hidden) await report($("#live"), "", refresh);
  }
}
follow();

function remove(button) {
  if (!confirm("Delete this conversation, with its scores and reviews, for good?")) return;
  report($("#live"), "Deleting…", async () => {
    const { still_in_uploads: held } = await api("DELETE", button.dataset.delete);
    if (held.length) alert(`It is deleted, but these files still hold it: ${held.map(({ key }) => key).join(", ")}`);
    location.href = `${base}/ui/explore`;
  });
}

// One score

async function open(link) {
  const page = await request("GET", link.href).catch(() => null);
  if (!page) return location.assign(link.href);
  $("dialog")?.remove();
  const dialog = $("dialog", parse('<dialog aria-label="A score"><form method="dialog"><button>Close</button></form></dialog>'));
  dialog.append($("#score", page));
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

const reload = async (card) => card.replaceWith($("#score", await api("GET", card.dataset.page)));

function explain(button) {
  const card = button.closest(".score");
  button.disabled = true;
  report(card, "Waiting for the judge…", async () => {
    let score = await api("POST", `${button.dataset.explain}/explanation?wait=0`);
    while (!score.explained && card.isConnected) {
      await pause(POLL_MS);
      score = await api("GET", button.dataset.explain);
    }
    await Promise.all([reload(card), refresh()]);
  }).finally(() => (button.disabled = false));
}

function review(button) {
  const card = button.closest(".score");
  const levels = button.parentElement;
  if (levels.ariaBusy) return;
  levels.ariaBusy = "true";
  const picked = !card.closest("#queue");
  const verdict = { score: Number(button.dataset.level), version: Number(levels.dataset.version), picked };
  report(card, "Saving…", async () => {
    await api("PUT", levels.dataset.review, JSON.stringify(verdict));
    for (const level of levels.children) level.ariaPressed = String(level === button);
    await (picked ? Promise.all([reload(card), refresh()]) : move(card, 1));
    return "Saved.";
  }).finally(() => (levels.ariaBusy = null));
}

function move(card, step) {
  if (card.hidden) return;
  const cards = [...document.querySelectorAll("#queue .score")];
  const next = cards[cards.indexOf(card) + step];
  if (!next) return nextBatch(cards);
  [card.hidden, next.hidden] = [true, false];
  next.focus({ preventScroll: true });
}

function nextBatch(cards) {
  const url = new URL(location);
  for (const { dataset } of cards.filter((card) => !$('[aria-pressed="true"]', card))) {
    url.searchParams.set(dataset.lane, Number(url.searchParams.get(dataset.lane)) + 1);
  }
  location.assign(url);
}

document.onkeydown = (event) => {
  const card = $(".score:not([hidden])");
  if (!card || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const others = { a: ".judged", s: '[data-move="1"]', b: '[data-move="-1"]' };
  const selector = /^[1-5]$/.test(event.key) ? `[data-level="${event.key}"]` : others[event.key.toLowerCase()];
  if (selector) $(selector, card)?.click();
};

// The catalogue

const upload = $("#upload");
let previewed;
if (upload) {
  $("input", upload).onchange = ({ target }) => {
    $("#preview").replaceChildren();
    if (!target.files.length) return;
    report(upload, "Reading…", async () => {
      const csv = await target.files[0].arrayBuffer();
      const page = await api("POST", "/ui/facets/preview", csv, "application/octet-stream");
      previewed = csv;
      $("#preview").replaceWith($("#preview", page));
    });
  };
}

const publish = (button) =>
  report(upload, "Sending…", async () => {
    await api("POST", `/facets?mode=${button.dataset.publish}`, previewed, "application/octet-stream");
    $("#preview").replaceChildren();
    return "Uploaded. It goes live once it is indexed; reload to see it.";
  });

const actions = {
  score: open,
  level: review,
  move: (button) => move(button.closest(".score"), Number(button.dataset.move)),
  delete: remove,
  explain,
  publish,
};

document.onclick = (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  for (const [name, act] of Object.entries(actions)) {
    const target = event.target.closest(`[data-${name}]`);
    if (target) {
      event.preventDefault();
      act(target);
    }
  }
};
