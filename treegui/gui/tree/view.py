"""The tree on screen: zoom, pan, select and collapse."""

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from treegui.base.arrays import Mask
from treegui.gui import style
from treegui.gui.tree.overlay import paint_badge, paint_outline
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.cards import CORNER_RADIUS
from treegui.output.pictures.layout import LARGEST_SCALE, LEVEL_GAP
from treegui.output.pictures.painter import paint_nodes
from treegui.output.pictures.rows import SCROLLED_SCALE, SMALLEST_SCALE
from treegui.output.pictures.tree_picture import MARGIN, TreePicture

KEY_HEIGHT = 24  # At the top left, where a tree that runs left to right leaves room for it.
_LARGEST_ZOOM = 4.0
_TOO_FAR_TO_READ = 0.42  # Below this scale text is about five pixels tall, and plain boxes are drawn instead.
_ZOOM_PER_WHEEL_UNIT = 1.0015  # A wheel's notch is 120 units.
_HANDLE_RADIUS, _SMALLEST_HANDLE, _LARGEST_HANDLE = 5.5, 4.5, 10.0
_TOUCHPAD = QInputDevice.DeviceType.TouchPad
_STEP_KEYS = {"[": -1, "]": 1}
_DRAG_FROM = 4  # Pixels. A smaller move is the shake of a hand during a click.


def text_scale() -> float:
    return style.text_size() / 100


class TreeView(QWidget):
    """Signals name nodes of the picture that is showing."""

    picked = Signal(object)
    toggled = Signal(int)
    focused = Signal(int)
    hovered = Signal(object)  # The node whose handle is under the pointer, or None.
    menu_asked = Signal(int, QPoint)
    step_asked = Signal(int)  # So many splits more, or fewer.
    selection_changed = Signal()
    resized = Signal()
    moved = Signal()  # Another part of the picture, or another picture, is in view.

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Tree")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(160, 120)
        self.setAccessibleDescription("Arrows move about it, Space prunes or expands, and [ and ] change its size.")
        self.picture: TreePicture | None = None
        self.folded: Mask | None = None
        self.node: int | None = None
        self.scale, self.origin = 1.0, QPointF()
        self.is_fitted = True  # Until the user zooms or pans, the whole tree is kept in view.
        self._pressed: QPointF | None = None
        self._last, self._drags = QPointF(), False
        self._hovered: int | None = None
        self._clicked_a_handle = False

    def show_picture(self, picture: TreePicture, folded: Mask | None, anew: bool) -> None:
        """`folded` is None for a tree that cannot be pruned. Once zoomed, what the user last touched stays put."""
        old, self.picture, self.folded = self.picture, picture, folded
        touched = self.node if self._hovered is None else self._hovered
        self.node = None
        self._hover(None)  # A handle's tooltip was about the old tree.
        if old is None or anew or (self.is_fitted and (touched is None or self._is_legible_whole)):
            self._open()
            return
        anchor = old.root if touched is None else touched
        same = picture.tree.follow(old.tree.branches_to(anchor))
        same = same if picture.shows(same) else picture.root
        self._move_to(self.origin + (old.box(anchor).center() - picture.box(same).center()) * self.scale)

    def select(self, node: int | None, reveal: bool = True) -> None:
        self.node = node if self.picture and node is not None and self.picture.shows(node) else None
        if self.picture and self.node is not None and reveal:
            if self.scale < _TOO_FAR_TO_READ:
                self.scale = SCROLLED_SCALE * text_scale()
                self.centre_on(self.picture.box(self.node).center())
            elif not self.area().intersects(self.picture.box(self.node)):
                self.centre_on(self.picture.box(self.node).center())
        self.selection_changed.emit()
        self.update()

    # Where things are

    def to_picture(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.scale

    def to_screen(self, point: QPointF) -> QPointF:
        return point * self.scale + self.origin

    def area(self) -> QRectF:
        return QRectF(self.to_picture(QPointF()), self.size().toSizeF() / self.scale)

    def room(self) -> tuple[float, float]:
        """For a picture, whose text is then as large as the user asked for."""
        return self.width() / text_scale(), self.height() / text_scale()

    def _free_area(self) -> QRectF:
        """All of the view that the key does not cover."""
        has_corner = self.picture and self.picture.heading
        return QRectF(self.rect()).adjusted(0, 0 if has_corner else style.px(KEY_HEIGHT - MARGIN / 2), 0, 0)

    def fitting_scale(self) -> float:
        area = self._free_area()
        size = self.picture.size if self.picture else area.size()
        return max(min(area.width() / size.width(), area.height() / size.height(), LARGEST_SCALE * text_scale()), 1e-6)

    @property
    def _is_legible_whole(self) -> bool:
        return self.fitting_scale() >= SMALLEST_SCALE * text_scale() - 0.02  # The key may cover a little of the view.

    @property
    def shows_all(self) -> bool:
        nearly = self.area().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
        return self.picture is None or nearly.contains(QRectF(QPointF(), self.picture.size))

    def fit(self) -> None:
        if self.picture:
            self.scale = self.fitting_scale()
            self._move_to(self._free_area().center() - QRectF(QPointF(), self.picture.size).center() * self.scale)
            self.is_fitted = self.scale >= _TOO_FAR_TO_READ

    def _open(self) -> None:
        """Fitted, unless that would be too small to read: then as wide as the view if it can be, at its root."""
        self.fit()
        if self.picture is None or self._is_legible_whole:
            return
        area = QRectF(self.rect()).adjusted(0, style.px(KEY_HEIGHT - MARGIN / 2), 0, 0)
        size, root = self.picture.size, self.picture.box(self.picture.root)
        across = area.width() / size.width() / text_scale()
        self.scale = (min(across, 1.0) if across >= SMALLEST_SCALE else SCROLLED_SCALE) * text_scale()
        centred, spare = area.center() - root.center() * self.scale, area.size() - size * self.scale
        x = spare.width() / 2 if spare.width() > 0 else min(max(centred.x(), spare.width()), 0)
        y = spare.height() / 2 if spare.height() > 0 else min(max(centred.y() - area.top(), spare.height()), 0)
        self._move_to(QPointF(x, area.top() + y))
        self.is_fitted = True

    def _move_to(self, origin: QPointF) -> None:
        self.origin, self.is_fitted = origin, False
        self.moved.emit()
        self.update()

    def centre_on(self, point: QPointF) -> None:
        self._move_to(QRectF(self.rect()).center() - point * self.scale)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        fixed = self.to_picture(about)
        self.scale = min(max(self.scale * factor, min(self.fitting_scale() * 0.7, self.scale)), _LARGEST_ZOOM)
        self._move_to(about - fixed * self.scale)

    def handle_at(self, node: int) -> QPointF:
        """Where its branches part, or on the edge of a leaf that has more below it."""
        assert self.picture
        outward = QPointF(1, 0) if self.picture.sideways else QPointF(0, 1)
        is_leaf = self.picture.tree.is_leaf[node]
        distance = _HANDLE_RADIUS / 2 if is_leaf else min(self.picture.layout.level_gap, LEVEL_GAP) / 2
        return self.to_screen(QPointF(*self.picture.exits[node].tolist()) + outward * distance)

    def _handle_radius(self) -> float:
        return min(max(_HANDLE_RADIUS * self.scale, _SMALLEST_HANDLE), _LARGEST_HANDLE)

    def _handles(self) -> list[int]:
        if not self.picture or self.folded is None or self.scale < _TOO_FAR_TO_READ:
            return []
        nodes = self.picture.within(self.area())
        return list(nodes[self.folded[nodes] | ~self.picture.tree.is_leaf[nodes]].tolist())

    def _handle_under(self, point: QPointF) -> int | None:
        reach = self._handle_radius() + 3
        return next((node for node in self._handles() if QLineF(self.handle_at(node), point).length() <= reach), None)

    # Painting

    def paintEvent(self, _: object) -> None:
        theme, picture = style.theme(), self.picture
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.ground))
            if picture is None:
                return
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            painter.translate(self.origin)
            painter.scale(self.scale, self.scale)
            nodes, is_readable = picture.within(self.area()), self.scale >= _TOO_FAR_TO_READ
            if is_readable:
                lit = () if self.node is None else set(picture.tree.path(self.node))
                drawn = [picture.node_drawing(node, theme) for node in nodes.tolist()]
                paint_nodes(painter, drawn, picture.heading, theme, lit)
            else:
                paint_outline(painter, picture, nodes, self.scale, theme)
            if self.node is not None:
                painter.setPen(QPen(QColor(theme.accent), 2 / self.scale))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(picture.box(self.node), CORNER_RADIUS, CORNER_RADIUS)
            for node in nodes[picture.tree["marks"][nodes] > 0].tolist() if is_readable else ():
                paint_badge(painter, picture, node, theme)
            painter.resetTransform()
            self._paint_handles(painter)

    def _paint_handles(self, painter: QPainter) -> None:
        theme, radius = style.theme(), self._handle_radius()
        arm, upright = QPointF(radius / 2, 0), QPointF(0, radius / 2)
        for node in self._handles():
            at = self.handle_at(node)
            is_hovered, is_folded = node == self._hovered, self.folded is not None and self.folded[node]
            painter.setPen(QPen(QColor(theme.accent if is_hovered else theme.line if is_folded else theme.muted), 1))
            painter.setBrush(QColor(theme.card))
            painter.drawEllipse(at, radius, radius)
            painter.setPen(QPen(QColor(theme.accent if is_hovered else theme.muted), 1.2))
            painter.drawLine(at - arm, at + arm)
            if is_folded:
                painter.drawLine(at - upright, at + upright)

    # The mouse, the trackpad and the keys

    def resizeEvent(self, _: object) -> None:
        if self.is_fitted:
            self._open()
        self.moved.emit()
        self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A trackpad's scrolling pans, and so does a wheel over a tree that is too long to be read whole.

        Otherwise a wheel zooms, and so does a pinch, which Windows sends as Ctrl and a wheel.
        """
        is_trackpad = event.phase() != Qt.ScrollPhase.NoScrollPhase or event.deviceType() == _TOUCHPAD
        is_long = self.picture is not None and self.picture.sideways and not self._is_legible_whole
        scrolls = is_trackpad or event.angleDelta().x() or (is_long and self.scale >= _TOO_FAR_TO_READ)
        if scrolls and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            distance = event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()
            self._move_to(self.origin + distance.toPointF())
        else:
            self.zoom(_ZOOM_PER_WHEEL_UNIT ** event.angleDelta().y(), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(1 + event.value(), event.position())
            return True
        if isinstance(event, QHelpEvent) and self._hovered is None:
            QToolTip.showText(event.globalPos(), tip(self._about(event.pos().toPointF())), self)
            return True
        return super().event(event)

    def _about(self, point: QPointF) -> str:
        node = self.picture.node_at(self.to_picture(point)) if self.picture else None
        return "" if self.picture is None or node is None else self.picture.cards.description(node)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = self._last = event.position()
            self._drags = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None or self.picture is None:
            self._hover(self._handle_under(point))
        elif self._drags or (point - self._pressed).manhattanLength() > _DRAG_FROM:
            self._move_to(self.origin + point - self._last)
            self._last, self._drags = point, True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click, self._pressed = self._pressed is not None and not self._drags, None
        self.unsetCursor()
        if was_click and self.picture:
            handle = self._handle_under(event.position())
            self._clicked_a_handle = handle is not None
            if handle is not None:
                self._hovered = handle
                self.toggled.emit(handle)
            else:
                self.picked.emit(self.picture.node_at(self.to_picture(event.position())))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first click has picked the node."""
        if self.picture is None or self._clicked_a_handle:
            self.mousePressEvent(event)
        elif self.node is not None:
            self.focused.emit(self.node)
        else:
            self.fit()

    def leaveEvent(self, _: QEvent) -> None:
        self._hover(None)

    def _hover(self, node: int | None) -> None:
        if node != self._hovered:
            self._hovered = node
            self.setCursor(Qt.CursorShape.ArrowCursor if node is None else Qt.CursorShape.PointingHandCursor)
            self.hovered.emit(node)
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        node = (
            self.node if by_key or not self.picture else self.picture.node_at(self.to_picture(event.pos().toPointF()))
        )
        if node is None or self.folded is None:
            event.ignore()
        else:
            self.menu_asked.emit(node, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows move as they point: to the parent, to the first child, and along the level or the leaves."""
        keys, picture = Qt.Key, self.picture
        arrows = [keys.Key_Up, keys.Key_Down, keys.Key_Left, keys.Key_Right]
        if event.text() in _STEP_KEYS:
            self.step_asked.emit(_STEP_KEYS[event.text()])
        elif picture is None or event.key() not in [*arrows, keys.Key_Space, keys.Key_Home]:
            super().keyPressEvent(event)
        elif self.node is None or event.key() == keys.Key_Home:
            self.picked.emit(picture.root)
        elif event.key() == keys.Key_Space:
            if self.folded is not None and (self.folded[self.node] or not picture.tree.is_leaf[self.node]):
                self.toggled.emit(self.node)
        else:
            # Left to right, the pair of keys that goes up and down the tree changes places with the other.
            arrow = arrows.index(keys(event.key()))
            self.picked.emit(_neighbours(picture, self.node)[(arrow + 2) % 4 if picture.sideways else arrow])


def _neighbours(picture: TreePicture, node: int) -> list[int]:
    """Its parent, its first child, and the nodes before and after it in its line. Where there is none, itself."""
    tree, order = picture.tree, picture.reading_order
    line = order[(tree.is_leaf if picture.sideways and tree.is_leaf[node] else tree.depth == tree.depth[node])[order]]
    place = int((line == node).argmax())
    before, after = line.take([place - 1, place + 1], mode="clip").tolist()
    found = [
        int(tree.parent[node]),
        min(tree.children(node), key=picture.cards.places.item, default=node),
        before,
        after,
    ]
    return [neighbour if picture.shows(neighbour) else node for neighbour in found]
