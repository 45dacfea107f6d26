"use strict";
// Everything from the report reaches the page as a text node, never as markup.

const dialog = document.querySelector("dialog");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function pane(caption, ...content) {
  const text = element("pre", "", ...content);
  text.tabIndex = 0;
  return element("figure", "", element("figcaption", "", caption), text);
}

function excerptLines({ first, lines, marked, before }, style) {
  const shown = lines.map((line) => [line]);
  if (marked >= lines.length) {
    shown.push([element("mark", style, "(end of output)")]);
  } else {
    const [, word, rest] = lines[marked].slice(before).match(/^(\s*\S*)(.*)$/s);
    shown[marked] = [lines[marked].slice(0, before), element("mark", style, word || " "), rest];
  }
  return shown.map((parts, index) => {
    const line = element("span", "line", ...parts);
    line.dataset.number = first + index;
    return line;
  });
}

const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(2)} s`);

function showCell(data, row, column, verdict) {
  const [cpuMs, clockMs, memoryKiB, detailIndex] = data.cells[row][column];
  const detail = data.details[detailIndex];
  const solution = data.solutions[row];
  const testCase = data.cases[column];

  const facts = [];
  if (verdict !== "SKIP" && verdict !== "CE") {
    const memory = `${(memoryKiB / 1024).toFixed(1)} MiB`;
    facts.push(`CPU ${duration(cpuMs)}`, `clock ${duration(clockMs)}`, memory);
  }
  if (testCase.groups.length) facts.push(`in ${testCase.groups.join(", ")}`);

  const outputs = [];
  if (detail.expected) {
    outputs.push(pane("Expected", ...excerptLines(detail.expected, "AC")));
    outputs.push(pane("Actual", ...excerptLines(detail.actual, "WA")));
  } else {
    if (testCase.answer !== null) outputs.push(pane("Expected", testCase.answer));
    if (detail.output) outputs.push(pane("Actual", detail.output));
  }
  const rows = [[pane("Input", testCase.input)], outputs];
  if (detail.transcript) rows.push([pane("Interaction", detail.transcript)]);
  if (detail.stderr) rows.push([pane("Standard error", detail.stderr)]);

  document.getElementById("detail-title").replaceChildren(
    element("span", `badge ${verdict}`, verdict),
    ` ${solution.name} on ${testCase.name}`,
  );
  document.getElementById("detail-body").replaceChildren(
    element("ul", "facts", ...facts.map((fact) => element("li", "", fact))),
    element("p", "message", solution.message || detail.message || ""),
    ...rows.map((panes) => element("div", "panes", ...panes)),
  );
  dialog.showModal();
}

// The matrix is one stop for the Tab key; the arrow keys move within it.
function nextCell(cell, key) {
  const row = cell.parentElement;
  const shown = [...row.querySelectorAll("td:not([hidden])")];
  return {
    ArrowLeft: shown[shown.indexOf(cell) - 1],
    ArrowRight: shown[shown.indexOf(cell) + 1],
    ArrowUp: row.previousElementSibling?.cells[cell.cellIndex],
    ArrowDown: row.nextElementSibling?.cells[cell.cellIndex],
    Home: shown[0],
    End: shown.at(-1),
  }[key];
}

function wire(section) {
  const table = section.querySelector(".matrix table");
  if (!table) return;
  const data = JSON.parse(section.querySelector("script").textContent);
  const rows = [...table.tBodies[0].rows];
  const show = (row, column) => showCell(data, row, column, rows[row].cells[column + 1].textContent);

  let current;
  function makeCurrent(cell) {
    current?.removeAttribute("tabindex");
    current = cell;
    current?.setAttribute("tabindex", "0");
  }
  makeCurrent(table.querySelector("td"));

  section.addEventListener("click", ({ target }) => {
    if (target.matches("button.case")) show(+target.dataset.row, +target.dataset.column);
    if (!target.matches(".matrix td")) return;
    makeCurrent(target);
    target.focus();
    show(target.parentElement.sectionRowIndex, target.cellIndex - 1);
  });

  table.addEventListener("keydown", (event) => {
    const next = nextCell(current, event.key);
    if (next) {
      makeCurrent(next);
      next.focus();
    } else if (event.key === "Enter" || event.key === " ") {
      current.click();
    } else {
      return;
    }
    event.preventDefault();
  });

  const filters = section.querySelector(".filters");
  const [onlyFailing, search] = filters.querySelectorAll("input");
  const fails = (column) => rows.some((row) => !row.cells[column + 1].matches(".AC:not(.partial), .SKIP"));
  filters.hidden = false;
  filters.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    let shown = 0;
    data.cases.forEach(({ name, groups }, column) => {
      const named = [name, ...groups].some((each) => each.toLowerCase().includes(wanted));
      const hidden = !named || (onlyFailing.checked && !fails(column));
      for (const row of table.rows) row.cells[column + 1].hidden = hidden;
      shown += !hidden;
    });
    section.querySelector(".shown").textContent = `${shown} of ${data.cases.length} cases shown`;
    makeCurrent(table.querySelector("td:not([hidden])"));
  });
}

dialog.addEventListener("click", ({ target }) => {
  if (target === dialog || target.matches("button")) dialog.close();
});
document.querySelectorAll(".problem").forEach(wire);
