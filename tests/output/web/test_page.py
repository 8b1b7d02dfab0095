"""The page as a reader uses it."""

import json
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import treegui
from tests.support import AWKWARD, FULL

MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(1)>\"'{{ 7 * 7 }}"
CARDS = (
    """return [...document.querySelectorAll(".node:not(.hidden) .card")].map((card) => card.getBoundingClientRect())"""
)


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def text_of(browser):
    return find(browser, "body").text


@pytest.fixture
def model(customers):
    return treegui.train(customers, "churn", max_leaves=9, **FULL)


@pytest.fixture
def plans():
    frame = pd.DataFrame({"plan": ["basic", "plus"] * 60, "age": np.repeat([20, 60], 60)})
    return treegui.train(
        frame.assign(y=np.where(frame.plan == "basic", "stays", np.where(frame.age < 40, "goes", "waits"))), "y", **FULL
    )


def test_a_typed_case_gets_its_prediction_and_its_path(browser, open_page, plans):
    open_page(plans)
    Select(find(browser, "[data-name=plan] select")).select_by_visible_text("plus")
    assert find(browser, "#blanks b").text == "age"
    find(browser, "[data-name=age] input").send_keys("25")
    assert find(browser, ".prediction").text == "goes" and not find(browser, "#blanks").is_displayed()
    assert (
        "plan is plus" in find(browser, "#steps").text and len(browser.find_elements(By.CSS_SELECTOR, ".node.lit")) == 3
    )
    assert not find(browser, "#unusual").is_displayed()
    find(browser, "[data-name=age] input").send_keys("000")
    assert find(browser, "#unusual b").text == "age" and find(browser, ".prediction").text == "waits"
    find(browser, "[data-name=age] input").send_keys("e")
    assert find(browser, "#unreadable b").text == "age" and not find(browser, ".prediction").is_displayed()


def test_folding_closes_up_the_tree_and_unfolding_restores_it(browser, open_page, model):
    open_page(model)
    height, whole = find(browser, ".frame svg").size["height"], browser.execute_script(CARDS)
    for toggle in browser.find_elements(By.CSS_SELECTOR, ".toggle")[::-1]:
        before = len(browser.execute_script(CARDS))
        toggle.send_keys(Keys.ENTER)
        cards, frame = (
            browser.execute_script(CARDS),
            browser.execute_script("return document.querySelector('.frame svg').getBoundingClientRect()"),
        )
        assert len(cards) == before - 2 and all(
            frame["top"] <= card["top"] < card["bottom"] <= frame["bottom"] for card in cards
        )
        for one, other in combinations(cards, 2):
            assert any(
                min(one[end], other[end]) <= max(one[start], other[start])
                for start, end in (("left", "right"), ("top", "bottom"))
            )
    assert find(browser, ".frame svg").size["height"] < height / 2
    find(browser, "[data-action=unfold]").click()
    assert len(browser.execute_script(CARDS)) == len(whole) and find(browser, ".frame svg").size["height"] == height
    find(browser, "[data-action=in]").click()
    assert find(browser, ".frame svg").size["height"] == pytest.approx(1.25 * height, abs=2)


def test_a_finding_leads_to_its_group_in_a_folded_tree(browser, open_page, model):
    open_page(model)
    find(browser, "[data-action=fold]").click()
    finding = find(browser, "a.finding")
    finding.send_keys(Keys.ENTER)
    assert find(browser, f".node.lit[data-node='{finding.get_attribute('data-node')}']").is_displayed()


def test_it_makes_no_request_and_its_policy_allows_no_other_script(browser, open_page, model, customers):
    browser.get("about:blank")
    browser.get_log("performance")
    path = open_page(model, tested_on=customers)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in asked if not url.startswith("data:")} == {path.as_uri()}
    add_script = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))"
    assert not browser.execute_script(f"{add_script}; return window.ran")
    assert "Content Security Policy" in browser.get_log("browser")[0]["message"]


def test_it_reads_without_scripts(browser, open_page, model, customers):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        open_page(model, tested_on=customers)
        assert "Where “yes” is common" in text_of(browser) and "All rows" in find(browser, ".frame").text
        assert not find(browser, "#case").is_displayed()
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_it_fits_a_phone(browser, open_page, model, customers):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        open_page(model, tested_on=customers, title="Long" * 30)
        assert browser.execute_script("return document.documentElement.scrollWidth") == 360
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_users_text_stays_text(browser, open_page):
    values = [MARKUP, *AWKWARD]
    frame = pd.DataFrame({MARKUP: values * 30, f"y{MARKUP}": [MARKUP, "other"] * (15 * len(values))}).sort_values(
        MARKUP
    )
    frame[f"y{MARKUP}"] = np.where(frame[MARKUP] == MARKUP, MARKUP, "other")
    model = treegui.train(frame, f"y{MARKUP}", columns=[MARKUP], **FULL)
    open_page(model, title=MARKUP, tested_on=frame)
    assert browser.title == find(browser, "h1").text == find(browser, ".field .name").text == MARKUP
    choices = Select(find(browser, "select"))
    choices.select_by_index([option.text for option in choices.options].index(MARKUP))
    assert find(browser, ".prediction").text == MARKUP
    assert browser.execute_script("return [document.scripts.length, document.images.length]") == [2, 0]
    drawn = ElementTree.XML(model._repr_html_())
    assert {part.tag.rpartition("}")[2] for part in drawn.iter()}.isdisjoint({"script", "img", "style"})
    assert "All rows" in "".join(drawn.itertext())


def test_it_holds_no_rows(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"name": [f"Person {number}" for number in range(400)], "age": random.uniform(20, 60, 400)})
    frame["pay"] = (1000 * frame.age + random.normal(0, 3000, 400)).round(2)
    treegui.train(frame, "pay").export(tmp_path / "m.html", tested_on=frame)
    page = (tmp_path / "m.html").read_text(encoding="utf-8")
    assert "Person" not in page and not any(f"{pay:.2f}" in page for pay in frame.pay)
    assert page.count("<circle") + page.count("<ellipse") < len(frame) / 2
