/* Reads where a Python thread is, without the GIL, as a profiler in another process would.
 *
 * A thread gives up the GIL only at calls and loops, so a sample that waited for it would never
 * fall on an operator. The thread runs on meanwhile, so every read goes through the kernel, which
 * refuses an address that has gone. */
#pragma once

#include <Python.h>

#ifndef Py_BUILD_CORE
#define Py_BUILD_CORE 1
#endif
#if PY_VERSION_HEX >= 0x030e0000
#include <internal/pycore_interpframe_structs.h>
#else
#include <internal/pycore_frame.h>
#endif

#include "pyblasdnn/_system/memory.h"

/* Writes the address of each frame's instruction, innermost first, and returns their number. That
 * is 0 if the stack could not be read whole. */
static int peek_at_stack(PyThreadState *thread, size_t *instructions, int room)
{
    _PyInterpreterFrame *next;
#if PY_VERSION_HEX >= 0x030d0000
    const int has_start = read_safely(&next, &thread->current_frame, sizeof next);
#else
    _PyCFrame *outer;
    const int has_start = read_safely(&outer, &thread->cframe, sizeof outer) &&
                          read_safely(&next, &outer->current_frame, sizeof next);
#endif
    int count = 0;
    while (has_start && next) {
        _PyInterpreterFrame frame;
        if (count == room || !read_safely(&frame, next, sizeof frame)) {
            return 0;
        }
#if PY_VERSION_HEX >= 0x030d0000
        instructions[count++] = (size_t)frame.instr_ptr;
#else
        instructions[count++] = (size_t)frame.prev_instr;
#endif
        next = frame.previous;
    }
    return count;
}
