// Runs in Airflow's own page, where frame.js puts it. The Allure report is in a sandbox, from which no link
// can open a window or carry the login, so it asks here.
"use strict";

addEventListener("message", ({ data, source }) => {
  const frames = [...document.querySelectorAll("iframe")].map((frame) => frame.contentWindow);
  if (typeof data?.nightbenchOpens !== "string" || !frames.includes(source)) return;
  const wanted = new URL(data.nightbenchOpens, location.href);
  if (!wanted.href.startsWith(new URL("dags/", document.baseURI).href)) return;
  history.pushState(null, "", wanted);
  dispatchEvent(new PopStateEvent("popstate"));
});
