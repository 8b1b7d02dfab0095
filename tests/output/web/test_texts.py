"""The page's form finds the same options and words as the model."""

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.random_texts import random_text_model

# Types each row's texts and ticks boxes in a pattern. Gives what the fields then hold, and the prediction.
FILL = """
const fields = [...document.querySelectorAll(".field")];
return arguments[0].map((row, number) => {
  for (const { dataset, children } of fields) {
    const controls = children[1].querySelectorAll("input, select");
    if (dataset.reader === "options") controls.forEach((box, place) => (box.checked = (number * 37) & (1 << place)));
    else if (dataset.reader === "choice") controls[0].selectedIndex = number % controls[0].length;
    else controls[0].value = row[dataset.name];
  }
  document.getElementById("case").dispatchEvent(new Event("input"));
  const chosen = (field) => field.querySelector("select")?.selectedOptions[0].text.replace("(blank)", "");
  const held = (field) => (chosen(field) ?? read(field)) || "";
  const cells = Object.fromEntries(fields.map((field) => [field.dataset.name, held(field)]));
  return { ...cells, found: predict(fields.map(read)).answers[0].decision };
});"""


@settings(max_examples=4, phases=[Phase.generate])
@given(st.integers(0, 2**32 - 1), st.sampled_from(["cart", "scorecard"]))
def test_typed_words_and_ticked_options(browser, open_page, seed, algorithm):
    model, rows = random_text_model(seed, algorithm)
    open_page(model)
    typed = pd.DataFrame(browser.execute_script(FILL, rows.fillna("").to_dict("records")))
    assert typed["Why"].nunique() > 3 and typed["Note"].nunique() > 3
    assert typed["found"].tolist() == pytest.approx(model.predict(typed).tolist())
    assert browser.get_log("browser") == []
