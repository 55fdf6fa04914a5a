// What only the served page needs: drafts of a decision, and controls that agree with the page.

// Paging and filtering load a new page, and a decision that is half made must outlast that.
const decision = document.querySelector("form.decision");
if (decision) {
  const draftOf = (comparison) => JSON.parse(sessionStorage.getItem(`draft on ${comparison}`));
  const key = `draft on ${decision.comparison.value}`;
  const controls = all("input:not([type=hidden]), select, textarea", decision);
  const isTicked = (control) => ["radio", "checkbox"].includes(control.type);
  const save = () => sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(
    controls.filter((one) => one.checked || !isTicked(one)).map((one) => [one.name, one.value]),
  )));
  const restore = (draft) => {
    for (const control of controls) {
      if (isTicked(control)) control.checked = draft[control.name] === control.value;
      else control.value = draft[control.name] ?? "";
    }
  };

  const address = new URL(location);
  const draft = draftOf(decision.comparison.value);
  const carried = draftOf(address.searchParams.get("notes"))?.notes;
  if (address.searchParams.has("decided")) {
    sessionStorage.removeItem(key);
    // Without this, a reload would take a later draft for the one that was just recorded.
    address.searchParams.delete("decided");
    history.replaceState(null, "", address);
  } else if (draft && !("refused" in decision.dataset)) {
    restore(draft);
  } else if (carried) {
    decision.notes.value = carried;
  }
  if (decision.notes.value || "refused" in decision.dataset) save();
  decision.addEventListener("input", save);
}

// A page that the browser brings back must show the decisions made since, under its own filters.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

const picks = all("input[name=pick]");
const pickButton = document.getElementById("pick");
function labelPickButton() {
  const count = picks.filter((pick) => pick.checked).length;
  pickButton.disabled = count < 2;
  pickButton.textContent = count > 2 ? `Rank ${count}` : "Compare";
}
if (pickButton) {
  picks.forEach((pick) => pick.addEventListener("input", labelPickButton));
  labelPickButton();
}
