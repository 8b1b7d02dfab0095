"""The tree's nodes for a screen reader: an unseen label over each one that is in view, in reading order."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QLabel

from treegui.base.words import count
from treegui.gui.tree.overlay import badge_text
from treegui.gui.tree.view import TreeView
from treegui.gui.widgets.basic import pause_timer
from treegui.output.pictures.tree_picture import TreePicture

_MOST_LABELS = 120  # More nodes than this cannot be read on one screen.
_RESTING_MS = 150  # The labels follow the tree only once it rests, so that they never slow it.


def describe(picture: TreePicture, node: int) -> str:
    """Where a node is in the tree, and what the user has done to it."""
    tree = picture.tree
    if tree.is_leaf[node]:
        place = f"Group {tree.leaf_number[node]} of {tree.n_leaves}"
    else:
        place = f"Divides into {count(int(tree.leaves_below[node]), 'group')}"
    return ", ".join(filter(None, [place, f"level {tree.depth[node] + 1}", badge_text(picture, node)]))


class NodeLabels:
    def __init__(self, view: TreeView) -> None:
        self.view = view
        self.labels: list[QLabel] = []
        self._announced: int | None = None
        self._timer = pause_timer(view, _RESTING_MS, self.follow)
        view.moved.connect(self._timer.start)
        view.selection_changed.connect(self._timer.start)

    def follow(self) -> None:
        view, picture = self.view, self.view.picture
        if picture is None:
            return
        order = picture.reading_order
        nodes = order[np.isin(order, picture.within(view.area()))][:_MOST_LABELS].tolist()
        while len(self.labels) > len(nodes):
            self.labels.pop().deleteLater()
        while len(self.labels) < len(nodes):
            self.labels.append(QLabel(view))
            self.labels[-1].setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self.labels[-1].show()
        for label, node in zip(self.labels, nodes, strict=True):
            box = picture.box(node)
            label.setGeometry(QRectF(view.to_screen(box.topLeft()), box.size() * view.scale).toRect())
            label.setAccessibleName(picture.cards.description(node))
            label.setAccessibleDescription(describe(picture, node))
            if node == view.node != self._announced and view.hasFocus():
                QAccessible.updateAccessibility(QAccessibleEvent(label, QAccessible.Event.Focus))
        self._announced = view.node
