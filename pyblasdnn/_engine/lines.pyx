"""Builds Lines, and hands groups of neighbouring lines to the team's tasks."""

from pyblasdnn._engine.geometry cimport memory_order
from pyblasdnn._engine.tuning cimport Tuned
from pyblasdnn._runtime.operands cimport MAX_DIMS, OK, Status, View, ceil_div
from pyblasdnn._runtime.team cimport run_tasks

from pyblasdnn._engine import tuned

cdef Tuned tasks_per_thread = tuned.tasks_per_thread


cdef struct Walk:
    const Lines* lines
    GroupTask task
    void* job
    Py_ssize_t most, groups, groups_along_last, task_groups


cdef void add_axis(
    Lines* lines, Py_ssize_t length, Py_ssize_t source_step, Py_ssize_t target_step
) noexcept nogil:
    """Add an axis inside the others. It joins the last if both arrays step evenly through them."""
    cdef int last = lines.ndim - 1
    if length == 1:
        return
    cdef Place outer = lines.steps[last]
    if (
        lines.count > 1
        and (outer.source != length * source_step or outer.target != length * target_step)
    ):
        last += 1
        lines.shape[last] = 1
    lines.ndim = last + 1
    lines.count *= length
    lines.shape[last] *= length
    lines.steps[last] = Place(source_step, target_step)


cdef void lines_along(
    Lines* lines, const View* source, const View* target, int axis
) noexcept nogil:
    """Describe the lines of two arrays along one axis, in the target's memory order."""
    cdef int order[MAX_DIMS]
    cdef int each
    memory_order(target, order)
    clear(lines)
    for each in order[:target.ndim]:
        if each != axis:
            add_axis(lines, target.shape[each], source.strides[each], target.strides[each])


cdef void end_with_a_long_axis(Lines* lines, Py_ssize_t long_enough) noexcept nogil:
    """Move a long axis innermost, so that groups are large. The order of the lines must be free."""
    cdef int last = lines.ndim - 1
    cdef int best = last
    cdef int axis
    for axis in range(last - 1, -1, -1):
        if lines.shape[best] < min(long_enough, lines.shape[axis]):
            best = axis
    for axis in range(best, last):
        lines.shape[axis], lines.shape[axis + 1] = lines.shape[axis + 1], lines.shape[axis]
        lines.steps[axis], lines.steps[axis + 1] = lines.steps[axis + 1], lines.steps[axis]


cdef Status walk_groups(void* shared, Py_ssize_t index) noexcept nogil:
    """Run one task's groups."""
    cdef const Walk* walk = <Walk*>shared
    cdef const Lines* lines = walk.lines
    cdef Py_ssize_t first = index * walk.task_groups
    cdef Py_ssize_t line = 0
    cdef Status status
    cdef Cursor cursor
    cdef Group group
    if first:
        line = first // walk.groups_along_last * lines.shape[lines.ndim - 1]
        line += first % walk.groups_along_last * walk.most
    seek(&cursor, lines, line)
    for _ in range(min(walk.task_groups, walk.groups - first)):
        group = Group(
            cursor.place,
            lines.steps[lines.ndim - 1],
            min(walk.most, neighbours_left(&cursor, lines)),
        )
        status = walk.task(walk.job, &group)
        if status != OK:
            return status
        advance(&cursor, lines, group.count)
    return OK


cdef Status for_each_group(
    const Lines* lines, Py_ssize_t most, GroupTask task, void* job, int threads
) noexcept nogil:
    """Run a task on every group of `most` lines. A group ends early where the last axis does."""
    cdef Walk walk
    cdef int axis
    walk.lines = lines
    walk.task = task
    walk.job = job
    walk.most = most
    walk.groups_along_last = ceil_div(lines.shape[lines.ndim - 1], most)
    walk.groups = walk.groups_along_last
    for axis in range(lines.ndim - 1):
        walk.groups *= lines.shape[axis]
    walk.task_groups = walk.groups
    if threads == 1:
        return walk_groups(&walk, 0)
    walk.task_groups = ceil_div(walk.groups, threads * tasks_per_thread.value)
    return run_tasks(walk_groups, &walk, ceil_div(walk.groups, walk.task_groups), threads)
