// Predicts one case from MODEL and DERIVATIONS, as the exported Python module does. A blank is NaN.

const MODEL = JSON.parse(document.getElementById("model").textContent);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// 0 if the text holds the option or word, and otherwise -1.
function search(text, { needle, separator, swaps }) {
  const tidied = swaps.reduce((sofar, [old, other]) => sofar.split(old).join(other), separator + text.toLowerCase() + separator);
  if ([...tidied].every((character) => character === " " || character === separator)) return NaN;
  return needle && tidied.includes(needle) ? 0 : -1;
}

function categoryOf(text, codes) {
  const folded = text.normalize("NFKC").trim().split(/\s+/).join(" ").toLowerCase();
  return folded ? (new Map(codes).get(folded) ?? -1) : NaN;
}

// `typed` has each field of the form: its number, its text, or the place of the choice that was made.
function encode(typed) {
  const inputs = [];
  MODEL.columns.forEach((column, place) => {
    const value = typed[column.field];
    if (column.inputs) inputs.push(DERIVATIONS[place](column.inputs.map((earlier) => inputs[earlier])));
    else if (column.search) inputs.push(search(value || "", column.search));
    else if (column.texts) inputs.push(categoryOf(value || "", column.texts));
    else if (column.codes) inputs.push(column.codes[value] ?? NaN);
    else inputs.push(column.missing.includes(value) ? NaN : value);
  });
  return inputs;
}

// The leaf that a case reaches, with the branch that it takes and the column that is asked about at each node.
function walk(nodes, inputs) {
  const branches = [];
  const asked = [];
  let node = nodes[0];
  while (!node.value) {
    const value = inputs[node.column];
    let next = node.blank;
    if (!Number.isNaN(value)) {
      next = node.cuts ? node.first + node.cuts.filter((cut) => cut <= value).length : (node.groups[value] ?? node.other);
    }
    branches.push(next - node.first);
    asked.push(node.column);
    node = nodes[next];
  }
  return { leaf: node.slope ? { value: along(node.slope, inputs) } : node, branches, asked };
}

// The points between the ends of a scorecard's slope. Its rates are in units of the total's last digit.
function along(slope, inputs) {
  const distance = inputs[slope.column] - slope.low;
  const ticks = slope.rates.map((rate) => Math.sign(rate) * Math.floor(distance * Math.abs(rate) + MODEL.scale.half));
  return ticks.map((count) => count * 10 ** -MODEL.scale.decimals);
}

function totalPoints(leaves) {
  const unit = 10 ** Math.abs(MODEL.scale.decimals);
  return MODEL.base.map((start, place) => {
    const total = sum(leaves.map((leaf) => leaf.value[place])) + start;
    const rounded = MODEL.scale.decimals < 0 ? Math.round(total / unit) * unit : Math.round(total * unit) / unit;
    return Math.min(Math.max(rounded, MODEL.scale.lowest ?? -Infinity), MODEL.scale.highest ?? Infinity);
  });
}

const asShares = (odds) => odds.map((part) => part / sum(odds));

function fromPoints(target, totals) {
  if (!target.classes.length) return totals;
  const odds = totals.map((total) => 2 ** ((total - MODEL.scale.even) / MODEL.scale.points_to_double));
  return asShares(target.classes.length === 2 ? [0, 1].map((label) => (label === target.outcome ? odds[0] : 1)) : odds);
}

// Boosting's trees take turns to add to its scores.
function fromBoosting(target, leaves) {
  const scores = MODEL.base.map(
    (start, place) => sum(leaves.filter((_, tree) => tree % MODEL.base.length === place).map((leaf) => leaf.value[0])) + start,
  );
  if (!target.classes.length) return scores;
  if (target.classes.length !== 2) return asShares(scores.map((score) => Math.exp(score - Math.max(...scores))));
  const second = 0.5 + 0.5 * Math.tanh(scores[0] / 2);
  return [1 - second, second];
}

const meanOf = (leaves) => leaves[0].value.map((_, place) => sum(leaves.map((leaf) => leaf.value[place])) / leaves.length);

// What predicting each class is worth: its payoff, or else its weighted chance.
function merits(target, chances, inputs) {
  if (!target.payoffs.length) return chances.map((chance, label) => chance * (target.class_weights[label] ?? 1));
  const payoffs = target.payoffs.map((amounts) => [...amounts]);
  for (const [predicted, actual, column] of target.formulas) {
    if (Number.isFinite(inputs[column])) payoffs[predicted][actual] = inputs[column]; // A blank counts as the average.
  }
  return payoffs.map((amounts) => sum(amounts.map((amount, at) => chances[at] * amount)));
}

// The first of the highest scores. Where `ties` are given, they settle equal scores.
function best(scores, ties = []) {
  const beats = (label, other) => scores[label] > scores[other] || (scores[label] === scores[other] && ties[label] > ties[other]);
  return scores.reduce((leader, _, label) => (beats(label, leader) ? label : leader), 0);
}

// The place of a class or of another action, or a number.
function decide(target, values, totals, inputs) {
  if (!target.classes.length) return values[0];
  const range = target.ranges.find(([low, high]) => values[target.outcome] >= low && values[target.outcome] < high);
  if (range) return range[2];
  const worth = merits(target, values, inputs);
  const scores = [...worth];
  const hasCutoff = target.cutoff !== null && !target.payoffs.length;
  if (hasCutoff) scores[target.outcome] = values[target.outcome] >= target.cutoff ? Infinity : -Infinity;
  const unlimited = best(scores, target.payoffs.length ? values : []);
  if (target.budget === null) return unlimited;

  const chosen = target.acted_on;
  const other = best(worth.map((merit, label) => (label === chosen ? -Infinity : merit)), values);
  if (target.budget_cut === null) {
    // The budget goes to whole score bands.
    const standing = totals.length === 1 ? totals[0] : values[target.outcome];
    return MODEL.scale.in_budget[MODEL.scale.band_edges.filter((edge) => edge <= standing).length] ? chosen : other;
  }
  const isWorthIt = unlimited === chosen || (!target.payoffs.length && !hasCutoff);
  const priority = target.formulas.length ? worth[chosen] - worth[other] : values[chosen];
  return isWorthIt && priority >= target.budget_cut ? chosen : other;
}

function predict(typed) {
  const inputs = encode(typed);
  const walks = MODEL.trees.map((nodes) => walk(nodes, inputs));
  const leaves = walks.map(({ leaf }) => leaf);
  const totals = MODEL.scale && totalPoints(leaves);
  let all = meanOf(leaves);
  if (MODEL.base.length) all = totals ? fromPoints(MODEL.targets[0], totals) : fromBoosting(MODEL.targets[0], leaves);
  const answers = MODEL.targets.map((target, place) => {
    const values = all.slice(target.start, target.start + (target.classes.length || 1));
    // A single tree's leaves hold its decisions, some of which may have been set by hand.
    const choice = leaves[0].decisions?.[place] ?? decide(target, values, totals, inputs);
    const decision = target.classes.length ? target.action_classes[choice] : choice;
    return { target, values, decision, action: place ? undefined : (leaves[0].action ?? target.actions[choice]) };
  });
  // A scorecard has a tree for each line, and lists the branches that lead to the line's points.
  const lines = MODEL.lines?.map((path, place) => ({
    passes: path.every((branch, depth) => walks[place].branches[depth] === branch),
    points: leaves[place].value,
  }));
  return { answers, walks, totals, lines };
}
