"""A page's state as traits, and the one way in which a control is tied to it.

A state works without ipywidgets, which this module therefore does not import.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import traitlets

from explorer.errors import InputError

if TYPE_CHECKING:
    from ipywidgets import DOMWidget

Changes = Mapping[str, Any]
"""The traits that changed together, each with its value from before."""
Options = Sequence[tuple[str, Any]]
"""Pairs of a label and a value. Any value will do, None too."""


class State(traitlets.HasTraits):
    """Traits whose changes are announced once, however many were set together.

    A subclass declares the traits, and overrides `reconcile` if some must follow others. A widget may be
    its own state: the traits that it has as a widget are not announced.

    Attributes
    ----------
    requested : set of str
        For `reconcile`: the traits that the present change set on purpose, even to the value that they had.

    Examples
    --------
    >>> class Window(State):
    ...     low, high = traitlets.Int(0), traitlets.Int(1)
    >>> window = Window()
    >>> window.on_change(lambda changes: print(sorted(changes)))
    >>> window.update(low=5, high=9)
    ['high', 'low']
    """

    def __init__(self, *args: Any, **values: Any) -> None:
        self._listeners: list[tuple[Callable[[Changes], object], frozenset[str] | None]] = []
        self._unannounced: dict[str, Any] = {}
        self._open_batches = 0
        self.requested: set[str] = set()
        super().__init__(*args, **values)
        self.observe(self._record, [name for name, trait in self.traits().items() if _is_state(trait)])

    def update(self, **values: Any) -> None:
        """Set several traits as one change. If one value is refused, none is taken."""
        if unknown := [name for name in values if not self.has_trait(name)]:
            raise TypeError(f"{type(self).__name__} has no trait {unknown[0]!r}.")
        before = {name: getattr(self, name) for name in values}
        with self.batch():
            unannounced = dict(self._unannounced)
            try:
                for name, value in values.items():
                    setattr(self, name, value)
            except Exception:
                with self.cross_validation_lock:
                    for name, value in before.items():
                        self.set_trait(name, value)
                self._unannounced = unannounced
                raise
            self.requested.update(values)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Whatever is set inside is announced as one change, on leaving the outermost batch."""
        self._open_batches += 1
        try:
            yield
        finally:
            try:
                if self._open_batches == 1:
                    self._announce()
            finally:
                self._open_batches -= 1

    def on_change(self, listener: Callable[[Changes], object], names: Iterable[str] | None = None) -> None:
        """Call `listener(changes)` once after each change, or each that touches one of `names`.

        Listeners are called in the order in which they were added, and never inside one another: what a
        listener sets is announced afterwards, as a change of its own.
        """
        self._listeners.append((listener, None if names is None else frozenset(names)))

    def off_change(self, listener: Callable[[Changes], object]) -> None:
        """Undo `on_change`."""
        self._listeners = [each for each in self._listeners if each[0] != listener]

    def reconcile(self, changes: Changes) -> None:
        """Bring other traits into line with a change. What is set here becomes part of that change."""

    def _record(self, change: Any) -> None:
        with self.batch():
            self._unannounced.setdefault(change.name, change.old)

    def _announce(self) -> None:
        while self._unannounced:
            self.requested.update(self._unannounced)
            try:
                self.reconcile(dict(self._unannounced))
            finally:
                changes, self._unannounced, self.requested = self._unannounced, {}, set()
            for listener, names in list(self._listeners):
                if (listener, names) not in self._listeners:
                    continue  # an earlier listener removed it
                if names is None or not names.isdisjoint(changes):
                    listener(changes)
        self.requested = set()


def _is_state(trait: "traitlets.TraitType[Any, Any]") -> bool:
    return trait.this_class is not None and issubclass(trait.this_class, State)


class Binding:
    """The tie between a control and a state. `bind` makes it, and describes the arguments.

    Attributes
    ----------
    control : ipywidgets.DOMWidget
    options : list of (str, object)
        What a selection offers now, if it was bound with `options`.
    """

    def __init__(
        self,
        control: Any,
        state: State,
        read: Callable[[], Any],
        write: Callable[[Any], object],
        options: Callable[[], Options] | None,
        visible: Callable[[], bool] | None,
        refused: Callable[[InputError], object] | None,
        follows: Iterable[str] | None,
    ) -> None:
        self.control, self._state = control, state
        self.options: list[tuple[str, Any]] = []
        self._read, self._write, self._offer = read, write, options
        self._visible, self._refused = visible, refused
        self._control_trait = "index" if options else "value"
        control.observe(self._take, self._control_trait)
        state.on_change(self.refresh, follows)
        self.refresh()

    @property
    def value(self) -> Any:
        """What the control shows."""
        if self._offer is None:
            return self.control.value
        return None if self.control.index is None else self.options[self.control.index][1]

    def choose(self, value: Any) -> None:
        """Set the control, as its user would."""
        if self._offer is None:
            self.control.value = value
        else:
            self.control.index = [each for _, each in self.options].index(value)

    def refresh(self, _: Changes | None = None) -> None:
        """Make the control show the state. Call it if what it shows depends on more than the traits."""
        if self._visible is not None and not self._visible():
            self.control.add_class("pe-hidden")
            return
        self.control.unobserve(self._take, self._control_trait)
        try:
            with self.control.hold_sync():
                if self._offer is None:
                    self._set(self._read())
                else:
                    self._select(list(self._offer()), self._read())
                if self._visible is not None:
                    self.control.remove_class("pe-hidden")
        finally:
            self.control.observe(self._take, self._control_trait)

    def unbind(self) -> None:
        """Part the control from the state, before it is closed."""
        self._state.off_change(self.refresh)
        self.control.unobserve(self._take, self._control_trait)

    def _set(self, value: Any) -> None:
        """Correcting a rounding error would pull back a handle that has since been dragged further."""
        if not _is_echo(self.control.value, value):
            self.control.value = value

    def _select(self, options: list[tuple[str, Any]], value: Any) -> None:
        """The control holds positions, because ipywidgets takes a value of None for no choice."""
        self.options = options
        positions = tuple((label, position) for position, (label, _) in enumerate(options))
        if positions != tuple(self.control.options):
            self.control.options = positions
        values = [each for _, each in options]
        self.control.index = values.index(value) if value in values else None

    def _take(self, change: Any) -> None:
        if _is_echo(change.old, change.new) or (self._offer and change.new is None):
            return
        try:
            self._write(self.value)
        except InputError as error:
            if self._refused is None:
                raise
            self._refused(error)
        finally:
            self.refresh()


def _is_echo(old: Any, new: Any) -> bool:
    """Whether two values are one step of a slider, which the browser reports with a rounding error."""
    return isinstance(old, float) and isinstance(new, float) and math.isclose(old, new, abs_tol=1e-9)


def bind(
    control: "DOMWidget",
    state: State,
    trait: str | None = None,
    *,
    options: Callable[[], Options] | None = None,
    read: Callable[[], Any] | None = None,
    write: Callable[[Any], object] | None = None,
    visible: Callable[[], bool] | None = None,
    refused: Callable[[InputError], object] | None = None,
    follows: Iterable[str] | None = None,
) -> Binding:
    """Have a control show a trait, and set it when the user, and only the user, changes the control.

    Parameters
    ----------
    control : ipywidgets.DOMWidget
        Any control with a `value`.
    state : State
    trait : str, optional
        The name of the trait. Not needed if both `read` and `write` are given.
    options : callable, optional
        For a drop-down or radio buttons: returns the (label, value) pairs to offer in the present state.
    read : callable, optional
        Returns what the control should show, if that is not simply the trait.
    write : callable, optional
        Takes the user's value, if it is not simply to be put in the trait. Afterwards the control shows
        the state again, so a value that was tidied or ignored does not stay on screen.
    visible : callable, optional
        Returns whether the control is to be shown. While it is not, `options` and `read` are not called.
    refused : callable, optional
        Takes the InputError, if writing raises one.
    follows : iterable of str, optional
        The traits on which the control depends. By default it is refreshed after every change.

    Returns
    -------
    Binding

    Examples
    --------
    >>> import ipywidgets as w
    >>> class Page(State):
    ...     horizon = traitlets.Float(None, allow_none=True)
    >>> page = Page()
    >>> horizon = bind(w.Dropdown(), page, "horizon", options=lambda: [("5 years", 5), ("all", None)])
    >>> horizon.choose(5)
    >>> page.horizon
    5.0
    """
    if trait is not None:
        read = read or (lambda: getattr(state, trait))
        write = write or (lambda value: state.update(**{trait: value}))
    if read is None or write is None:
        raise TypeError("Give a trait, or both read and write.")
    return Binding(control, state, read, write, options, visible, refused, follows)
