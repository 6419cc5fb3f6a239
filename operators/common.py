"""What the operators share."""

import textwrap
from collections.abc import Generator, Sequence
from typing import Literal

import bpy
from bpy.types import Context, Event, Object, UILayout, UIPopupMenu

from ..properties.groups import is_emitter
from ..properties.stubs import FullContext, OperatorResult, full_context, present, viewport_context

_MOST_LINES = 24  # in a pop-up


class Undoable(bpy.types.Operator):
    """Runs `run`, and shows a ValueError, which is how bad input is refused, as a one-line message."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    used_file_browser = False

    def run(self, context: FullContext) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        try:
            self.run(full_context(context))
        except (ValueError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def report_lines(self, lines: Sequence[str], done: str) -> None:
        """Tells what an import ignored or an export lost. The status bar shows one report, so a list pops up."""
        for line in lines:
            # After the file browser, Blender would put warnings in a second pop-up of its own.
            self.report({"INFO" if self.used_file_browser else "WARNING"}, line)
        if not lines:
            self.report({"INFO"}, done)
        elif not bpy.app.background and bpy.context.window:

            def draw(menu: UIPopupMenu, _context: Context) -> None:
                for line in lines[:_MOST_LINES]:
                    present(menu.layout).label(text=line, translate=False)
                if len(lines) > _MOST_LINES:
                    present(menu.layout).label(text="...and more, in the Info editor", translate=False)

            full_context().window_manager.popup_menu(draw, title=f"{done}, with these differences", icon="INFO")

    @classmethod
    def unless(cls, fault: object, message: str) -> bool:
        """For `poll`: false, with the reason as the tooltip, if there is a fault."""
        if fault:
            cls.poll_message_set(message)
        return not fault


class OnEmitter(Undoable):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.unless(not is_emitter(context.object), "The active object is not an emitter")


def paragraph(layout: UILayout, text: str, icon: Literal["ERROR", "INFO"], characters: int | None = None) -> None:
    """A label that wraps, by default to the region's width."""
    context = viewport_context()
    characters = characters or max(int(context.region.width / context.preferences.system.ui_scale / 7.5) - 4, 12)
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, characters)):
        column.label(text=line, icon="BLANK1" if number else icon)


def _show_progress(layout: UILayout, label: str, done: float) -> None:
    layout.label(text=label)
    bar = layout.row()
    bar.ui_units_x = 10
    bar.progress(factor=done, text=f"{done:.0%}")
    layout.label(icon="EVENT_ESC")
    layout.separator(factor=0.7)  # that icon is drawn wider than the room that it is given
    layout.label(text="Cancel")


class Stepped(Undoable):
    """Runs `steps`. From the interface it shows its progress, and Esc cancels it."""

    bl_options = {"REGISTER"}  # noqa: RUF012

    def steps(self, context: FullContext) -> Generator[float, None, None]:
        """Yields the fraction done. It is closed if the user cancels, so it tidies up in `finally`."""
        raise NotImplementedError

    def run(self, context: FullContext) -> None:
        for _ in self.steps(context):
            pass

    def execute(self, context: Context) -> OperatorResult:
        if not self.options.is_invoke or bpy.app.background:
            return super().execute(context)
        context = full_context(context)
        manager = context.window_manager
        self._steps = self.steps(context)
        self._timer = manager.event_timer_add(0.001, window=context.window)
        manager.modal_handler_add(self)
        manager.progress_begin(0, 100)
        return {"RUNNING_MODAL"}

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        return self.execute(context)

    def modal(self, context: Context, event: Event) -> OperatorResult:
        outcome: OperatorResult = {"CANCELLED"}
        try:
            if event.type == "TIMER":
                done = next(self._steps)
                full_context(context).window_manager.progress_update(100 * done)
                present(context.workspace).status_text_set(
                    lambda bar, _: _show_progress(bar.layout, self.bl_label, done)
                )
            if event.type != "ESC":
                return {"RUNNING_MODAL"}
        except StopIteration:
            outcome = {"FINISHED"}
        except (ValueError, OSError, RuntimeError) as error:
            self.report({"ERROR"}, str(error))
        self.cancel(context)
        return outcome

    def cancel(self, context: Context) -> None:
        self._steps.close()
        manager = full_context(context).window_manager
        manager.event_timer_remove(self._timer)
        manager.progress_end()
        present(context.workspace).status_text_set(None)


def select_only(context: FullContext, obj: Object) -> None:
    if context.mode != "OBJECT":  # another object is being edited or posed
        return
    for other in context.selected_objects:
        other.select_set(False)
    if obj.visible_get():
        obj.select_set(True)
        context.view_layer.objects.active = obj
