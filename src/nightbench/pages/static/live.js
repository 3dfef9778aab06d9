// Keeps the progress on a run's page fresh, and loads the page again when the run reaches another stage.
"use strict";

(() => {
  const GOING_MS = 3000, ENDED_MS = 15000, PATIENCE_MS = 20000;
  const source = document.getElementById("live").dataset.source;
  const fault = document.getElementById("live-fault");
  const state = () => document.getElementById("live-state");
  const hasEnded = () => ["done", "stopped"].includes(state().dataset.stage);
  let timer, isLooking = false, isRefused = false;

  /** Each control by a name that lasts while other parts of the page come and go. */
  function controls() {
    const found = new Map();
    for (const each of document.querySelectorAll("input:not([type=hidden]), textarea, select, button, summary, a")) {
      const form = each.form ? Object.values(each.form.dataset) + each.form.getAttribute("action") : "";
      let name = [each.tagName, form, each.name || each.textContent, each.type === "checkbox" && each.value].join();
      while (found.has(name)) name += "+";
      found.set(name, each);
    }
    return found;
  }

  /** A control in view and its height in the window, since what is above it may grow or shrink. */
  function place() {
    const inView = [...controls()].filter(([, each]) => {
      const { top, height } = each.getBoundingClientRect();
      return scrollY > 0 && height > 0 && top + height > 0 && top < innerHeight;
    });
    const [name, each] = inView.find(([, each]) => each === document.activeElement) ?? inView[0] ?? [];
    return [name, each?.getBoundingClientRect().top];
  }

  function returnTo([name, top]) {
    const each = controls().get(name);
    if (each) scrollBy(0, each.getBoundingClientRect().top - top);
  }

  function show(complaint, fresh) {
    const before = place();
    fault.hidden = !complaint || hasEnded();
    if (fault.textContent !== complaint) fault.textContent = complaint;
    if (fresh && !fresh.isEqualNode(state())) state().replaceWith(fresh);
    returnTo(before);
  }

  function reload() {
    const kept = { address: location.href, scroll: [scrollX, scrollY], place: place(), changes: [] };
    for (const [name, each] of controls()) {
      if (each.matches("input, textarea") && each.value !== each.defaultValue) kept.changes.push([name, "value", each.value]);
      if (each.checked !== each.defaultChecked) kept.changes.push([name, "checked", each.checked]);
      if (each.matches("details[open] > summary")) kept.changes.push([name, "open", true]);
      if (each === document.activeElement) kept.focus = [name, each.selectionStart, each.selectionEnd];
    }
    history.scrollRestoration = "manual";
    sessionStorage.setItem(source, JSON.stringify(kept));
    location.reload();
  }

  function restore() {
    const kept = JSON.parse(sessionStorage.getItem(source));
    sessionStorage.removeItem(source);
    if (kept?.address !== location.href) return;
    const found = controls();
    for (const [name, property, value] of kept.changes) {
      const each = property === "open" ? found.get(name)?.parentElement : found.get(name);
      if (each) each[property] = value;
    }
    const [name, start, end] = kept.focus ?? [];
    found.get(name)?.focus({ preventScroll: true });
    if (Number.isInteger(start)) found.get(name)?.setSelectionRange(start, end);
    scrollTo(...kept.scroll);
    returnTo(kept.place);
    addEventListener("load", () => setTimeout(() => (history.scrollRestoration = "auto")));
  }

  async function refresh() {
    const response = await fetch(source, { signal: AbortSignal.timeout(PATIENCE_MS) });
    isRefused = [401, 403, 404].includes(response.status);
    if (isRefused) return show("This page has stopped following the run. Load it again, and log in if you are asked to.");
    if (!response.ok) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live-state");
    if (fresh.dataset.page !== state().dataset.page) return reload();
    show("", fresh);
  }

  async function look() {
    if (isLooking || isRefused || document.hidden) return;
    isLooking = true;
    clearTimeout(timer);
    await refresh().catch(() => show("Airflow does not answer, so what follows is old. This page keeps trying."));
    isLooking = false;
    plan();
  }

  function plan() {
    // Around a frame is Airflow's own Clear button, after which a run that had ended goes on.
    if (!hasEnded() || window.frameElement) timer = setTimeout(look, hasEnded() ? ENDED_MS : GOING_MS);
  }

  restore();
  plan();
  document.addEventListener("visibilitychange", look);
})();
