#include "show/pages/nodes_page.h"

#include "judge/limits/capacity.h"
#include "model/hostlist.h"
#include "show/draw/grid.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include <string.h>

static const struct {
    const char *word, *mark;
    enum style style;
} looks[USE_COUNT] = {
    [USE_IDLE] = {N_("idle"), ".", STYLE_GOOD},
    [USE_MIXED] = {N_("mixed"), "+", STYLE_INFO},
    [USE_FULL] = {N_("full"), "#", STYLE_PLAIN},
    [USE_PLANNED] = {N_("planned"), "p", STYLE_GPU},
    [USE_ASLEEP] = {N_("asleep"), "z", STYLE_DIM},
    [USE_RESERVED] = {N_("reserved"), "r", STYLE_GPU},
    [USE_DRAINING] = {N_("draining"), "d", STYLE_WARNING},
    [USE_DRAINED] = {N_("drained"), "D", STYLE_WARNING},
    [USE_DOWN] = {N_("down"), "X", STYLE_WARNING},
};

const char *node_use_word(enum node_use use)
{
    return _(looks[use].word);
}

enum style node_use_style(enum node_use use)
{
    return looks[use].style;
}

bool nodes_lists(const struct partition *partition, const char *wanted)
{
    return wanted ? str_listed(wanted, partition->name) : !partition->hidden;
}

char *nodes_gpu_text(const struct gpu_stocks *gpus, bool any_free, struct idle_gpus idle)
{
    struct buf text = {0};
    int64_t all_free = 0;
    VEC_EACH (stock, gpus) {
        int64_t available = any_free ? MAX_OF(stock->total - stock->used, 0) : 0;
        all_free += available;
        buf_printf(&text, "%s%s%s%s/%s", text.len ? ", " : "", str_or(stock->type, ""),
                   stock->type ? " " : "", format_count(available).text, format_count(stock->total).text);
    }
    int64_t more = idle.lacking_cpus + idle.lacking_memory;
    const char *cause = !idle.lacking_memory ? _("CPUs full")
                        : idle.lacking_cpus  ? _("CPUs or memory full")
                                             : _("memory full");
    if (more && all_free)
        buf_say(&text, _("(%s more: %s)"), format_count(more).text, cause);
    else if (more)
        buf_say(&text, "(%s)", cause);
    return buf_take(&text);
}

static void put_free(struct grid *grid, const struct site *site, const struct partition *partition)
{
    struct capacity capacity;
    capacity_of(&capacity, site, partition);
    bool known = partition->members.len || !partition->total_nodes;
    enum style style = capacity.free_cpus && str_eq(partition->state, "UP") ? STYLE_GOOD : STYLE_PLAIN;
    grid_printf(grid, STYLE_PLAIN, "%s/%s",
                format_count(known ? capacity.nodes[USE_IDLE] + capacity.nodes[USE_ASLEEP] : UNKNOWN).text,
                format_count(partition->total_nodes).text);
    grid_printf(grid, style, "%s/%s", format_count(known ? capacity.free_cpus : UNKNOWN).text,
                format_count(known ? capacity.cpus : partition->total_cpus).text);
    grid_put(grid, style, known ? format_size_short(capacity.free_mem_bytes).text : NULL);
    char *gpus = nodes_gpu_text(&capacity.gpus, true, capacity.idle_gpus);
    grid_put(grid, STYLE_PLAIN, known ? gpus : NULL);
    free(gpus);
    if (capacity.roomiest)
        grid_printf(grid, STYLE_PLAIN,
                    ngettext("%s CPU, %s", "%s CPUs, %s", (unsigned long)capacity.roomiest_cpus),
                    format_count(capacity.roomiest_cpus).text,
                    format_size_short(node_free_mem(capacity.roomiest)).text);
    else
        grid_put(grid, STYLE_PLAIN, known ? "" : NULL);
    capacity_free(&capacity);
}

void partitions_grid(struct grid *grid, const struct site *site, const struct partition *const *partitions,
                     size_t count)
{
    grid_column(grid, _("PARTITION"), GRID_SHRINK);
    grid_column(grid, _("MAX TIME"), GRID_RIGHT);
    grid_column(grid, _("IDLE NODES"), GRID_RIGHT);
    grid_column(grid, _("FREE CPUS"), GRID_RIGHT);
    grid_column(grid, _("FREE MEM"), GRID_RIGHT);
    grid_column(grid, _("FREE GPUS"), GRID_SHRINK);
    grid_column(grid, _("ON ONE NODE"), GRID_OPTIONAL);
    grid_column(grid, _("MAX NODES"), GRID_RIGHT | GRID_OPTIONAL);
    grid_column(grid, _("QOS"), GRID_OPTIONAL);
    for (size_t i = 0; i < count; i++) {
        const struct partition *partition = partitions[i];
        bool up = str_eq(partition->state, "UP");
        grid_printf(grid, up ? STYLE_BOLD : STYLE_WARNING, "%s%s%s%s", partition->name,
                    partition->is_default ? "*" : "", up ? "" : " ", up ? "" : str_or(partition->state, ""));
        grid_put(grid, STYLE_PLAIN,
                 partition->max_time_s == UNLIMITED ? _("none") : format_span(partition->max_time_s).text);
        put_free(grid, site, partition);
        grid_put(grid, STYLE_PLAIN,
                 partition->max_nodes == UNLIMITED ? _("any") : format_count(partition->max_nodes).text);
        grid_put(grid, STYLE_PLAIN, str_or(partition->qos, ""));
    }
}

static void add_job_limits(struct buf *text, const struct site *site, const struct partition *partition)
{
    struct mem_rule usual = site_default_mem(site, partition);
    struct mem_rule most = site_max_mem(site, partition);
    if (partition->default_time_s > 0)
        buf_say(text, _("Default time %s."), format_clock(partition->default_time_s).text);
    if (partition->min_nodes > 1)
        buf_say(text, _("At least %s nodes a job."), format_count(partition->min_nodes).text);
    if (partition->max_nodes != UNLIMITED)
        buf_say(text,
                ngettext("At most %s node a job.", "At most %s nodes a job.",
                         (unsigned long)partition->max_nodes),
                format_count(partition->max_nodes).text);
    if (usual.per_cpu_bytes > 0)
        buf_say(text, _("Default memory %s a CPU."), format_size(usual.per_cpu_bytes).text);
    if (usual.per_node_bytes > 0)
        buf_say(text, _("Default memory %s a node."), format_size(usual.per_node_bytes).text);
    if (most.per_cpu_bytes > 0)
        buf_say(text, _("At most %s a CPU."), format_size(most.per_cpu_bytes).text);
    if (most.per_node_bytes > 0)
        buf_say(text, _("At most %s a node."), format_size(most.per_node_bytes).text);
}

void nodes_limits(struct page *page, const struct site *site, const struct partition *partition)
{
    struct buf text = {0};
    struct capacity capacity;
    capacity_of(&capacity, site, partition);
    char *gpus = nodes_gpu_text(&capacity.gpus, true, capacity.idle_gpus);
    if (capacity.gpus.len > 1 || strchr(gpus, '(')) /* which the table may have cut */
        buf_say(&text, _("Free GPUs: %s."), gpus);
    free(gpus);
    capacity_free(&capacity);
    add_job_limits(&text, site, partition);
    if (site_whole_nodes(site, partition))
        buf_join(&text, " ", _("Jobs get whole nodes."));
    if (partition->qos)
        buf_say(&text, _("The limits of QOS %s apply."), partition->qos);
    if (partition->allow_groups)
        buf_say(&text, _("Only for the groups %s."), partition->allow_groups);
    if (partition->allow_accounts)
        buf_say(&text, _("Only for the accounts %s."), partition->allow_accounts);
    if (partition->allow_qos)
        buf_say(&text, _("Only for QOS %s."), partition->allow_qos);
    if (text.len)
        page_wrap(page, STYLE_DIM, text.data);
    buf_free(&text);
}

/* The commonest state among the nodes from FIRST up to END. */
static enum node_use commonest(const struct site *site, const struct partition *partition, size_t first,
                               size_t end)
{
    size_t counts[USE_COUNT] = {0};
    enum node_use best = USE_IDLE;
    for (size_t i = first; i < end; i++) {
        enum node_use use = capacity_node(site, partition, i)->use;
        counts[use]++;
        best = counts[use] > counts[best] ? use : best;
    }
    return best;
}

static void draw_legend(struct page *page, const struct site *site, const struct partition *partition,
                        size_t per_cell)
{
    struct capacity capacity;
    capacity_of(&capacity, site, partition);
    for (enum node_use use = 0; use < USE_COUNT; use++) {
        if (!capacity.nodes[use])
            continue;
        char *text = xasprintf(" %s %s   ", node_use_word(use), format_count(capacity.nodes[use]).text);
        if (page->column && page->column + text_width(text) - 2 > page->width)
            page_newline(page);
        page_put(page, looks[use].style, looks[use].mark);
        page_put(page, STYLE_DIM, text);
        free(text);
    }
    page_newline(page);
    if (per_cell > 1)
        page_wrapf(page, STYLE_DIM, _("Each mark is the commonest state of %zu nodes."), per_cell);
    else
        page_wrap(page, STYLE_DIM, _("Each mark is a node, and a row starts with the one that is named."));
    capacity_free(&capacity);
}

/* Returns false, with nothing drawn, if the nodes do not fit in ROWS. */
static bool spell_out(struct page *page, const struct site *site, const struct partition *partition, int rows)
{
    enum { GAP = 3 };
    size_t count = capacity_node_count(site, partition);
    if (count > (size_t)page->width * (size_t)MAX_OF(rows, 1)) /* so a large partition is never measured */
        return false;
    int name_width = 0;
    int word_width = 0;
    for (size_t i = 0; i < count; i++) {
        const struct node *node = capacity_node(site, partition, i);
        name_width = MAX_OF(name_width, text_width(node->name));
        word_width = MAX_OF(word_width, text_width(node_use_word(node->use)));
    }
    int cell = name_width + 1 + word_width + GAP;
    size_t columns = (size_t)((page->width + GAP) / cell);
    if (count > columns * (size_t)MAX_OF(rows, 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct node *node = capacity_node(site, partition, i);
        page_pad(page, (int)(i % columns) * cell);
        page_cell(page, STYLE_PLAIN, name_width + 1, ALIGN_LEFT, node->name);
        page_put(page, looks[node->use].style, node_use_word(node->use));
        if ((i + 1) % columns == 0 || i + 1 == count)
            page_newline(page);
    }
    return true;
}

void nodes_map(struct page *page, const struct site *site, const struct partition *partition, int rows)
{
    size_t count = capacity_node_count(site, partition);
    if (!count || spell_out(page, site, partition, rows))
        return;
    int label = MAX_OF(text_width(capacity_node(site, partition, 0)->name),
                       text_width(capacity_node(site, partition, count - 1)->name));
    label = MIN_OF(label, page->width / 4);
    size_t columns = (size_t)MAX_OF(page->width - label - 1, 1);
    columns -= columns > 10 ? columns % 10 : 0;
    size_t cells = columns * (size_t)MAX_OF(rows, 1);
    size_t per_cell = (count + cells - 1) / cells;
    for (size_t first = 0; first < count;) {
        page_cell(page, STYLE_DIM, label, ALIGN_LEFT, capacity_node(site, partition, first)->name);
        page_put(page, STYLE_PLAIN, " ");
        for (size_t column = 0; column < columns && first < count; column++, first += per_cell) {
            enum node_use use = commonest(site, partition, first, MIN_OF(first + per_cell, count));
            page_put(page, looks[use].style, looks[use].mark);
        }
        page_newline(page);
    }
    draw_legend(page, site, partition, per_cell);
}

struct trouble {
    const struct node *first;
    struct strings names;
};

static void say_more(struct page *page, size_t count, size_t rows)
{
    if (count > rows)
        page_wrapf(page, STYLE_DIM, ngettext("and %zu more", "and %zu more", count - rows), count - rows);
}

void nodes_troubles(struct page *page, const struct site *site, const struct partition *partition,
                    size_t rows)
{
    VEC(struct trouble) troubles = {0};
    for (size_t i = 0; i < capacity_node_count(site, partition); i++) {
        const struct node *node = capacity_node(site, partition, i);
        if (node->use < USE_DRAINING)
            continue;
        struct trouble *same = NULL;
        VEC_EACH (trouble, &troubles)
            same =
                trouble->first->reason == node->reason && trouble->first->use == node->use ? trouble : same;
        same = same ? same : VEC_ADD(&troubles);
        same->first = same->first ? same->first : node;
        strings_add(&same->names, node->name);
    }
    if (!troubles.len)
        return;
    struct grid grid = {0};
    grid_column(&grid, _("OUT OF SERVICE"), GRID_SHRINK);
    grid_column(&grid, _("STATE"), 0);
    grid_column(&grid, _("REASON"), GRID_SHRINK);
    grid_column(&grid, _("SINCE"), GRID_OPTIONAL);
    for (size_t i = 0; i < troubles.len; i++) {
        const struct node *node = troubles.at[i].first;
        if (i < rows) {
            struct buf folded = {0};
            hostlist_fold(&troubles.at[i].names, &folded);
            grid_put(&grid, STYLE_PLAIN, buf_str(&folded));
            grid_put(&grid, looks[node->use].style, node_use_word(node->use));
            grid_put(&grid, STYLE_PLAIN, node->reason);
            grid_put(&grid, STYLE_DIM, format_time(node->reason_at).text);
            buf_free(&folded);
        }
        strings_free(&troubles.at[i].names);
    }
    page_newline(page);
    grid_draw(&grid, page);
    say_more(page, troubles.len, rows);
    VEC_FREE(&troubles);
}

void nodes_reservations(struct page *page, const struct site *site, int64_t now, size_t rows)
{
    if (!site->reservations.len)
        return;
    struct grid grid = {0};
    grid_column(&grid, _("RESERVATION"), GRID_SHRINK);
    grid_column(&grid, _("FROM"), 0);
    grid_column(&grid, _("TO"), 0);
    grid_column(&grid, _("NODES"), GRID_SHRINK);
    grid_column(&grid, _("FOR"), GRID_SHRINK);
    for (size_t i = 0; i < site->reservations.len && i < rows; i++) {
        const struct reservation *reservation = &site->reservations.at[i];
        bool maintenance = reservation_is_maintenance(reservation);
        grid_put(&grid, STYLE_PLAIN, reservation->name);
        grid_put(&grid, STYLE_PLAIN,
                 reservation->start <= now ? _("now") : format_time_near(reservation->start, now).text);
        grid_put(&grid, STYLE_PLAIN, format_time_near(reservation->end, now).text);
        grid_put(&grid, STYLE_PLAIN, reservation->nodes);
        grid_put(&grid, maintenance ? STYLE_WARNING : STYLE_PLAIN,
                 maintenance
                     ? _("maintenance")
                     : str_or(reservation->accounts, str_or(reservation->users, reservation->groups)));
    }
    page_newline(page);
    grid_draw(&grid, page);
    say_more(page, site->reservations.len, rows);
}
