// Makes a page part of the Airflow around it: its theme, its address bar and its navigation.
"use strict";

const frame = (() => {
  const outer = window.frameElement ? window.parent : null;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");

  function isDark() {
    if (outer) return outer.document.documentElement.classList.contains("dark");
    const chosen = localStorage.getItem("theme");
    return chosen === "dark" || (chosen !== "light" && prefersDark.matches);
  }

  function followTheme() {
    if (document.documentElement.classList.contains("dark") === isDark()) return;
    document.documentElement.classList.toggle("dark");
    dispatchEvent(new Event("themechange"));
  }

  followTheme();
  prefersDark.addEventListener("change", followTheme);
  addEventListener("storage", followTheme);
  if (outer) {
    new MutationObserver(followTheme).observe(outer.document.documentElement, { attributeFilter: ["class"] });
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a[data-airflow]");
    if (!outer || !link || event.ctrlKey || event.metaKey) return;
    // A link in the frame would open a second Airflow inside the first, so its router is asked instead.
    event.preventDefault();
    outer.history.pushState(null, "", link.href);
    outer.dispatchEvent(new outer.PopStateEvent("popstate"));
  });

  addEventListener("click", (event) => {
    const link = event.target.closest("a[target=_top]");
    if (!outer || !link || event.ctrlKey || event.metaKey) return;
    // Airflow's frame may not lead the window elsewhere, but a link of the window's own may.
    event.preventDefault();
    outer.document.importNode(link).click();
  });

  addEventListener("change", (event) => {
    if (event.target.matches("select")) event.target.form.requestSubmit();
  });

  /** Puts `values` into the address, and into the links that keep the view. Null takes a key out. */
  function remember(values) {
    const changed = (address) => {
      const url = new URL(address);
      for (const [key, value] of Object.entries(values)) {
        if (value === null) url.searchParams.delete(key);
        else url.searchParams.set(key, value);
      }
      return url.href;
    };
    history.replaceState(null, "", changed(location.href));
    for (const link of document.querySelectorAll("a[data-keeps-view]")) link.href = changed(link.href);
    // Airflow copies the frame's address into its own on this event.
    window.frameElement?.dispatchEvent(new Event("load"));
  }

  return { remember };
})();
