// Keeps the screen current. Everything else works without it.
"use strict";

const REFRESH_MS = 3000, BUSY_REFRESH_MS = 700, PATIENCE_MS = 8000, DOUBLE_TAP_MS = 15000;
const liveParts = (root) => [...root.querySelectorAll("[data-live]")];
const withoutClocks = (part) => part.innerHTML.replace(/data-left="[^"]*">[^<]*/g, "");
const shown = new Map(liveParts(document).map((part) => [part.id, withoutClocks(part)]));
const ends = new WeakMap();
let nextRefresh, isRefreshing = false;

function tick() {
  for (const clock of document.querySelectorAll("[data-left]")) {
    if (!ends.has(clock)) ends.set(clock, performance.now() + clock.dataset.left * 1000);
    const left = Math.max(0, Math.ceil((ends.get(clock) - performance.now()) / 1000));
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    const two = (number) => String(number).padStart(2, "0");
    const text = (hours ? `${hours}:${two(minutes)}` : minutes) + `:${two(left % 60)}`;
    if (clock.textContent !== text) clock.textContent = text;
  }
}

function update(fresh) {
  const part = document.getElementById(fresh.id);
  if (shown.get(fresh.id) === withoutClocks(fresh)) {
    const clocks = part.querySelectorAll("[data-left]");
    fresh.querySelectorAll("[data-left]").forEach((clock, index) => {
      ends.set(clocks[index], performance.now() + clock.dataset.left * 1000);
    });
  } else if (!part.querySelector(".ask-first[open], :active")) { // Nothing moves under a finger.
    shown.set(fresh.id, withoutClocks(fresh));
    part.replaceChildren(...fresh.childNodes);
  }
}

async function refresh() {
  if (isRefreshing) return;
  clearTimeout(nextRefresh);
  if (!document.hidden) {
    isRefreshing = true;
    let isCurrent = false;
    try {
      const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout?.(PATIENCE_MS) };
      const reply = await fetch(location.href, options);
      if (reply.redirected || reply.status === 404) return location.assign(reply.redirected ? reply.url : "/");
      liveParts(new DOMParser().parseFromString(await reply.text(), "text/html")).forEach(update);
      isCurrent = reply.ok;
    } catch {
      // The notice below says so.
    }
    const offline = document.getElementById("offline");
    if (offline.hidden !== isCurrent) Object.assign(offline, { hidden: isCurrent, textContent: offline.dataset.words });
    isRefreshing = false;
  }
  refreshSoon();
}

function refreshSoon() {
  nextRefresh = setTimeout(refresh, document.querySelector(".working") ? BUSY_REFRESH_MS : REFRESH_MS);
}

if (shown.size) {
  tick();
  setInterval(tick, 250);
  refreshSoon();
  document.addEventListener("visibilitychange", refresh);
}

document.addEventListener("submit", ({ target, submitter }) => {
  if (submitter?.hasAttribute("data-downloads") || target.method !== "post") return;
  target.setAttribute("aria-busy", "true");
  if (!target.querySelector("[name=file]")) setTimeout(() => target.removeAttribute("aria-busy"), DOUBLE_TAP_MS);
});
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.removeAttribute("aria-busy");
});
document.addEventListener("change", ({ target }) => {
  target.closest(".camera")?.classList.toggle("chosen", target.files.length > 0);
});
