// A scorecard's table marks the lines that hold for a case, and adds them up by column.

class CardView {
  constructor(figure) {
    this.rows = [...figure.querySelectorAll("[data-passing]")];
  }

  clear() {
    for (const row of this.rows) row.classList.remove("lit");
  }

  // Gives the steps of the sum, and the reasons, which are ranked as treegui's `Reasons` ranks them.
  show({ lines, answers: [{ target, decision }] }) {
    const holds = (place) => lines[place].passes && (!MODEL.card.slopes.includes(place) || lines[place].points.some(Boolean));
    for (const row of this.rows) {
      const [passing, failing] = [row.dataset.passing, row.dataset.failing].map((list) => JSON.parse(list));
      row.classList.toggle("lit", passing.every(holds) && !failing.some(holds));
    }
    const { columns, weights, ticks, most, headings } = MODEL.card;
    const explained = weights.length > 1 ? decision : 0;
    const sums = columns.map(({ name, places, averages }) => {
      const points = MODEL.base.map((_, total) => sum(places.map((place) => lines[place].points[total])));
      const move = Math.round(ticks * sum(points.map((part, total) => part * weights[explained][total])));
      return { name, points, move: move - averages[explained] };
    });
    const adverse = sums.filter(({ move }) => move > 0).sort((first, second) => second.move - first.move);
    document.getElementById("adverse-heading").textContent = headings[explained];
    return {
      steps: [
        { step: "Start", figure: pointsText(MODEL.base, target, "") },
        ...sums.map(({ name, points }) => ({ step: name, figure: pointsText(points, target, "+") })),
      ],
      reasons: adverse.slice(0, most).map(({ name }) => name),
    };
  }
}

function pointsText(points, { classes, spelling }, sign) {
  const { before = "", after = "", times = 1, clock } = spelling;
  const texts = points.map((value) => {
    const size = Number(Math.abs(value * times).toPrecision(12));
    const digits = clock ? clockText(size, true) : before + size.toLocaleString("en", { maximumFractionDigits: 20 }) + after;
    return (value < 0 ? "−" : value ? sign : "") + digits;
  });
  if (points.length === 1) return texts[0];
  return texts.map((text, label) => `${text} ${classes[label]}`).filter((_, label) => points[label]).join(", ") || "0";
}
