"""Text in the code pages of many countries."""

import pytest

from tests.table.support import notes_of, read, text
from treegui import TreeguiError
from treegui.table.as_trained import as_trained
from treegui.table.renames import match_columns

WORDS = {
    "Russian": ("cp1251", "Отдел Стаж Уволен", "Продажи Склад Бухгалтерия", "да нет"),
    "Russian in KOI8": ("koi8-r", "Отдел Стаж Уволен", "Продажи Склад Бухгалтерия", "да нет"),
    "Ukrainian": ("cp1251", "Місто Вік Відповідь", "Київ Львів Харків", "так ні"),
    "Chinese": ("gbk", "部门 工龄 是否离职", "销售部 仓库 财务部", "是 否"),
    "Taiwanese": ("big5", "部門 年資 是否離職", "業務部 倉庫 財務部", "是 否"),
    "Polish": ("cp1250", "Dział Staż Odszedł", "Sprzedaż Księgowość Obsługa", "tak nie"),
    "Czech": ("cp1250", "Oddělení Věk Odešel", "Účetnictví Výroba Řízení", "ano ne"),
    "Turkish": ("cp1254", "Bölüm Kıdem Ayrıldı", "Satış Üretim Dağıtım", "evet hayır"),
    "Greek": ("cp1253", "Τμήμα Ηλικία Έφυγε", "Πωλήσεις Αποθήκη Λογιστήριο", "ναι όχι"),
    "German": ("cp1252", "Abteilung Größe Gekündigt", "Büro Geschäft Außendienst", "ja nein"),
    "Spanish": ("cp1252", "Región Años Compró", "Cataluña Aragón León", "sí no"),
    "Japanese": ("cp932", "部署 勤続年数 退職", "営業 倉庫 経理", "はい いいえ"),
    "Korean in the header alone": ("cp949", "부서 근속연수 퇴사여부", "A B C", "Y N"),
    "French with few accents": ("cp1252", "Lien Age Parti", "Père Mère Autre", "oui non"),
    "Korean under a short header": ("cp949", "번호 문1 문2", "1a 2a 3a", "Y N"),
    "a unit alone": ("cp1252", "Team Dose_µg Left", "A B C", "Y N"),
    "a pound sign alone": ("cp1252", "Team Cost_£ Left", "A B C", "Y N"),
}


def table(language):
    encoding, names, groups, answers = WORDS[language]
    rows = [names.split(), *([groups.split()[n % 3], n, answers.split()[n % 2]] for n in range(30))]
    return rows, text(rows).encode(encoding)


@pytest.mark.parametrize("language", WORDS)
def test_the_encoding_is_guessed_and_named(language, tmp_path):
    rows, content = table(language)
    frame = read(content, tmp_path)
    assert [frame.columns.tolist(), *frame.to_numpy().tolist()] == rows
    assert "guessed to be" in notes_of(frame) and "--encoding" in notes_of(frame)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(encoding, tmp_path):
    rows, _ = table("Polish")
    frame = read(text(rows).encode(encoding), tmp_path)
    assert frame.columns.tolist() == rows[0] and not frame.attrs["notes"]


def test_a_large_file_is_judged_from_its_first_letters_beyond_ascii(tmp_path):
    rows = "name,n\n" + "plain,1\n" * 200_000 + "営業部,2\n" * 200_001
    assert read(rows.encode("cp932"), tmp_path)["name"].cat.categories.tolist() == ["plain", "営業部"]


def test_a_given_encoding_is_used_or_refused(tmp_path):
    _, content = table("Russian")
    frame = read(content, tmp_path, encoding="latin-1")
    assert frame.columns[0] == "Îòäåë" and not frame.attrs["notes"]
    with pytest.raises(TreeguiError, match="not in the encoding utf-8"):
        read(content, tmp_path, encoding="utf-8")


@pytest.mark.parametrize(("language", "mistaken"), [("Spanish", "cp1251"), ("Polish", "latin-1"), ("Chinese", "cp437")])
def test_a_model_of_a_misread_file_still_finds_its_names_and_categories(language, mistaken, tmp_path):
    _, content = table(language)
    old, new = read(content, tmp_path, encoding=mistaken), read(content, tmp_path)
    assert list(match_columns(old.columns, new.columns, {}).values()) == new.columns.tolist()
    column = old.iloc[:, 0]
    assert (
        as_trained(new.iloc[:, 0], "category", None, None, column.cat.categories.tolist()).tolist() == column.tolist()
    )
