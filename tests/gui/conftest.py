import gc

import pytest
from PySide6.QtCore import QSettings

from tests.gui.user import User
from treegui.gui import style
from treegui.gui.shell import recovery


@pytest.fixture(scope="session", autouse=True)
def _styled(qapp):
    qapp.setOrganizationName("treegui-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    style.apply(qapp)


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """A new user at an empty window. As in the application, garbage is collected on the window's thread alone."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "folder", lambda: tmp_path / "recovery")
    gc.disable()
    user = User(monkeypatch, tmp_path)
    yield user
    user.leave()
    gc.enable()


@pytest.fixture
def analyst(user, customers):
    """With a CART tree for churn on screen."""
    user.open(customers.drop(columns="value"))
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("churn")
    return user
