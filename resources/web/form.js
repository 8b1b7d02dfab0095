// The form for one case, and the links to the tree. Users' text reaches the page only through `textContent`.

const DIGITS = 4; // Of a predicted number.
const MOST_CLASSES = 5;

// "1:30" and "1:30:00" as seconds.
function seconds(text) {
  const [hours, minutes = 0, rest = 0] = text.replace("-", "").split(":").map(Number);
  return (text.includes("-") ? -1 : 1) * Number((hours * 3600 + minutes * 60 + rest).toFixed(6));
}

const READERS = {
  choice: (select) => Number(select.value),
  number: (input) => Number(input.value),
  percent: (input) => {
    const [digits, power = 0] = input.value.toLowerCase().split("e");
    return Number(`${digits}e${Number(power) - 2}`); // Dividing by 100 could miss a threshold by a hair.
  },
  date: (day, time) => day.valueAsNumber / 1000 + (time.value ? seconds(time.value) : 0),
  clock: (input) => seconds(input.value),
  text: (input) => input.value,
  options: (...boxes) => boxes.map((box) => (box.checked ? box.value : "")).join(""),
};

function read(field) {
  const controls = field.querySelectorAll("input, select");
  return controls[0].value === "" ? NaN : READERS[field.dataset.reader](...controls);
}

function clockText(size, withSeconds) {
  const whole = withSeconds ? Math.round(size) : Math.round(size / 60) * 60;
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60].slice(0, withSeconds ? 3 : 2);
  return parts.map((part, place) => String(part).padStart(place || !withSeconds ? 2 : 1, "0")).join(":");
}

function numberText(value, { before = "", after = "", times = 1, isMoney, clock }) {
  const size = Math.abs(value * times);
  const needed = size ? Math.max(DIGITS - 1 - Math.floor(Math.log10(size)), 0) : 0;
  const decimals = Math.min(needed, isMoney && size >= 1 ? 2 : 20);
  let digits = size.toLocaleString("en", { maximumFractionDigits: decimals });
  if (isMoney && /\.\d$/.test(digits)) digits += "0";
  return `${value < 0 ? "−" : ""}${clock ? clockText(size, clock.seconds) : before + digits + after}`;
}

// A chance is never rounded to none or to all.
function percentText(share) {
  const isRoundedAway = (decimals) => [0, 100].includes(Number((share * 100).toFixed(decimals)));
  let decimals = 0;
  while (decimals < 4 && share > 1e-9 && share < 1 - 1e-9 && isRoundedAway(decimals)) decimals += 1;
  return `${(share * 100).toFixed(decimals)}%`;
}

// A copy of one of the page's templates, with text in its named places.
function filled(id, texts) {
  const copy = document.getElementById(id).content.firstElementChild.cloneNode(true);
  for (const [name, text] of Object.entries(texts)) copy.querySelector(`[data-place=${name}]`).textContent = text;
  return copy;
}

function answerView({ target, values, decision, action }) {
  const predicted = target.classes.length ? target.classes[decision] : numberText(decision, target.spelling);
  const prediction = action && action !== predicted ? `${action} (${predicted})` : predicted;
  const view = filled("answer-template", { target: target.title, prediction });
  const likeliest = target.classes.map((_, label) => label).sort((first, second) => values[second] - values[first]);
  for (const label of likeliest.slice(0, MOST_CLASSES)) {
    const line = filled("chance-template", { name: target.classes[label], chance: percentText(values[label]) });
    Object.assign(line.querySelector("i").style, { width: `${100 * values[label]}%`, background: target.colours[label] });
    view.append(line);
  }
  return view;
}

// Adds a column to those `found`, with all that it is computed from.
function addLineage(place, found) {
  const column = MODEL.columns[place];
  if (!found.has(column)) for (const earlier of column.inputs ?? []) addLineage(earlier, found);
  return found.add(column);
}

function showNote(id, texts) {
  const note = document.getElementById(id);
  note.hidden = !texts.length;
  note.querySelector("[data-place]").textContent = texts.join(", ");
}

function update(form, drawing) {
  const fields = [...form.querySelectorAll(".field")];
  const typed = fields.map(read);
  const titles = (test) => fields.filter(test).map((field) => field.querySelector(".name").textContent);
  const unreadable = titles((field) => field.querySelector(":invalid"));
  const isEmpty = fields.length > 0 && !form.classList.contains("is-started");
  showNote("unreadable", unreadable);
  document.getElementById("invitation").hidden = !isEmpty;
  const hasAnswer = !isEmpty && !unreadable.length;
  for (const id of ["answers", "reasons"]) document.getElementById(id).hidden = !hasAnswer;
  if (!hasAnswer) return drawing.clear();

  const found = predict(typed);
  const { answers, walks, totals } = found;
  document.getElementById("answers").replaceChildren(...answers.map(answerView));
  const columns = new Set();
  for (const place of new Set(walks.flatMap((walk) => walk.asked))) addLineage(place, columns);
  const asked = new Set([...columns].map((column) => column.field));
  fields.forEach((field, place) => field.classList.toggle("is-idle", !asked.has(place)));
  showNote("blanks", titles((_, place) => asked.has(place) && Number.isNaN(typed[place])));
  const isUnusual = ({ field, limits, missing }) => limits && !missing.includes(typed[field]) && (typed[field] < limits[0] || typed[field] > limits[1]);
  const unusual = MODEL.columns.filter(isUnusual).map((column) => column.field);
  showNote("unusual", titles((_, place) => unusual.includes(place)));
  const { classes } = MODEL.targets[0];
  const points = totals && classes.length ? totals : [];
  showNote("points", points.map((total, label) => (points.length > 1 ? `${total} ${classes[label]}` : total)));

  const { steps, reasons } = drawing.show(found);
  document.getElementById("steps").replaceChildren(...steps.map((step) => filled("step-template", step)));
  showNote("adverse", reasons);
}

function start() {
  document.documentElement.classList.add("has-scripts");
  const drawing = new (MODEL.card ? CardView : TreeView)(document.getElementById("drawing"));
  const form = document.getElementById("case");
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = form.onchange = () => {
    form.classList.add("is-started");
    update(form, drawing);
  };
  form.onreset = () => {
    for (const part of [form, ...form.querySelectorAll(".field")]) part.classList.remove("is-started", "is-idle");
    setTimeout(() => update(form, drawing)); // The fields are emptied only after this event.
  };
  update(form, drawing);
  for (const link of document.querySelectorAll("a[data-node]")) {
    link.onclick = () => drawing.light([drawing.nodes.get(Number(link.dataset.node))].filter(Boolean));
  }
}

start();
