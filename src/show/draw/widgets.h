/* Meters, graphs and the other pieces that views and text reports share. Percentages may be NAN. */
#ifndef SJTOP_SHOW_DRAW_WIDGETS_H
#define SJTOP_SHOW_DRAW_WIDGETS_H

#include "model/finding.h"
#include "model/state.h"
#include "show/draw/page.h"

struct meter_part {
    double pct;
    enum style style;
};

/* These stay on the line. */

/* What a bar is made of: a block, or "|". */
const char *widget_bar_cell(const struct page *page);
/* WIDTH columns of "|||   ". */
void widget_bar(struct page *page, enum style style, int width, double pct);
/* htop's "[|||||   LABEL]" in WIDTH columns, brackets included. */
void widget_meter(struct page *page, int width, const struct meter_part *parts, size_t count,
                  const char *label);
/* One column whose height is PCT; a space when it is unknown. */
void widget_level(struct page *page, enum style style, double pct);

/* These write whole lines. */

/* A title, with a blank line above unless the page is empty. */
void widget_heading(struct page *page, const char *title);
/* "label   value", the value wrapped at COLUMN. */
void widget_field(struct page *page, const char *label, int column, enum style style, const char *value);
/* What is so and what to do; all of it on a verbose page, and of a finding on a script. */
void widget_finding(struct page *page, const struct finding *finding);
/* The same with only so many SENTENCES, or with none its brief. */
void widget_finding_cut(struct page *page, const struct finding *finding, int sentences);
/* The same with as many as fit on one line. */
void widget_finding_line(struct page *page, const struct finding *finding);

enum style state_style(enum job_state state);
enum style severity_style(enum severity severity);
/* Two columns that tell the severity without colour. */
const char *severity_mark(enum severity severity);

#endif
