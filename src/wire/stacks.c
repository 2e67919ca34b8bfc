#include "wire/stacks.h"

#include "util/str.h"
#include "util/units.h"

struct stack_line {
    struct stack stack;
    int64_t like; /* the place of an earlier process with the same frames */
};

struct frame_line {
    char name[STACK_TEXT_SIZE];
};

static const struct field stack_fields[] = {
    FIELD("pid", COUNT, stack_line, stack.pid),
    FIELD("rank", COUNT, stack_line, stack.rank),
    FIELD("trouble", COUNT, stack_line, stack.trouble),
    FIELD("state", CHARS, stack_line, stack.state),
    FIELD("program", CHARS, stack_line, stack.program),
    FIELD("call", CHARS, stack_line, stack.call),
    FIELD("file", CHARS, stack_line, stack.file),
    FIELD("wchan", CHARS, stack_line, stack.wait_channel),
    FIELD("method", CHARS, stack_line, stack.method),
    FIELD("like", COUNT, stack_line, like),
    {0},
};

static const struct field frame_fields[] = {FIELD("name", CHARS, frame_line, name), {0}};

void stacks_write(struct buf *out, const char *node, const struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->len; i++) {
        struct stack_line line = {stacks->at[i], UNKNOWN};
        for (size_t earlier = 0; line.stack.frames.len && line.like < 0 && earlier < i; earlier++)
            if (stack_same_frames(&stacks->at[earlier], &line.stack))
                line.like = (int64_t)earlier;
        line_write(out, node, 'k', stack_fields, &line);
        for (size_t at = 0; line.like < 0 && at < line.stack.frames.len; at++) {
            struct frame_line frame;
            str_copy(frame.name, sizeof frame.name, line.stack.frames.at[at]);
            line_write(out, node, 'f', frame_fields, &frame);
        }
    }
    line_end(out, line_begin(out, node, 'z'));
}

static void read_stack(struct stacks *stacks, const struct checked_line *line)
{
    struct stack_line read = {.stack = {.pid = UNKNOWN, .rank = UNKNOWN}, .like = UNKNOWN};
    line_read(line, stack_fields, &read);
    str_copy(read.stack.node, sizeof read.stack.node, line->name);
    if (read.stack.trouble < 0 || read.stack.trouble >= TROUBLE_COUNT)
        read.stack.trouble = TROUBLE_FAILED;
    if (read.like >= 0 && (size_t)read.like < stacks->len)
        VEC_EACH (frame, &stacks->at[read.like].frames)
            strings_add(&read.stack.frames, *frame);
    VEC_PUSH(stacks, read.stack);
}

bool stacks_read(struct stacks *stacks, const struct checked_line *line)
{
    if (line->kind == 'k' && stacks->len < SAMPLE_MAX_PROCESSES) {
        read_stack(stacks, line);
    } else if (line->kind == 'f' && stacks->len) {
        struct frame_line frame = {""};
        line_read(line, frame_fields, &frame);
        stack_add_frame(&stacks->at[stacks->len - 1], frame.name);
    }
    return line->kind == 'z';
}
