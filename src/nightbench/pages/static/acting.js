// Sends a form to the API. A refusal shows beside it, so that nothing typed is lost.
"use strict";

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.action) return;
  event.preventDefault();
  const button = form.querySelector("button");
  const output = form.querySelector("output");
  // Airflow's frame allows no confirm().
  if (form.dataset.asks && !form.dataset.asked) {
    form.dataset.asked = button.textContent = form.dataset.asks;
    return;
  }
  const fields = new FormData(form);
  const body = Object.fromEntries(fields);
  if (fields.has("series")) body.series = fields.getAll("series").map(Number);
  button.disabled = true;
  output.value = "";
  try {
    const response = await fetch(form.dataset.action, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Requested-With": "nightbench" },
      body: JSON.stringify(body),
    });
    if (response.ok) return location.reload();
    const { detail } = await response.json();
    output.value = response.status === 401 ? "Your login has ended. Log in again." : `Not done: ${detail}`;
  } catch {
    output.value = "The server gave no answer. Reload the page to see whether it was done.";
  }
  button.disabled = false;
});

addEventListener("change", ({ target }) => {
  if (target.name !== "series") return;
  const button = target.form.querySelector("button");
  button.textContent = button.dataset[new FormData(target.form).has("series") ? "some" : "all"];
});
