#include "show/export/html.h"

#include "script/secrets/secrets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"

static const char style[] =
    ":root{color-scheme:light dark;--bg:#fff;--fg:#1c2128;--dim:#59636e;--line:#d5dae0;--card:#f4f6f8;"
    "--cpu:#1a7f4b;--mem:#2463c9;--gpu:#8250df;--io:#a35c00;--info:#2463c9;--warning:#9a6700;--critical:#"
    "c9252d}\n"
    "@media(prefers-color-scheme:dark){:root{--bg:#12161c;--fg:#e3e8ee;--dim:#9aa5b1;--line:#343c46;"
    "--card:#1c222a;--cpu:#4ac980;--mem:#6aa8ff;--gpu:#bd97ff;--io:#f0a54a;--info:#6aa8ff;--warning:#e3b341;"
    "--critical:#ff7b72}}\n"
    "body{background:var(--bg);color:var(--fg);font:15px/1.45 system-ui,sans-serif;max-width:62rem;"
    "margin:0 auto;padding:1rem 1.2rem 3rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.5rem;margin:1.5rem 0 .3rem}h2{font-size:1.15rem;margin:1.8rem 0 .5rem}"
    "a{color:var(--info)}p{margin:.4rem 0}small,.dim,dt,th{color:var(--dim);font-weight:400}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.2rem 1.6rem;margin:.6rem 0}dd{margin:0}dt{font-size:.8rem}\n"
    ".cards{display:flex;flex-wrap:wrap;gap:.7rem;margin:1rem 0}"
    ".cards>div{flex:1 1 9rem;background:var(--card);border-radius:6px;padding:.6rem .8rem}"
    ".cards b{display:block;font-size:1.6rem}\n"
    ".finding{border-left:4px solid;background:var(--card);padding:.4rem .8rem}.finding span{color:var(--fg)}"
    ".info{color:var(--info)}.warning{color:var(--warning)}.critical{color:var(--critical)}\n"
    "pre{background:var(--card);padding:.6rem .8rem;border-radius:6px;white-space:pre-wrap}\n"
    "figure{margin:1rem 0}figcaption b{margin-right:.6rem}svg{display:block;width:100%;overflow:visible}"
    "svg text{fill:var(--dim);font-size:12px}svg .idle{fill:var(--warning)}\n"
    ".cpu{color:var(--cpu)}.mem{color:var(--mem)}.gpu{color:var(--gpu)}.io{color:var(--io)}"
    "path,line{vector-effect:non-scaling-stroke}.grid{stroke:var(--line)}"
    ".area{fill:currentColor;opacity:.35}.peaks{fill:currentColor;opacity:.12}"
    ".edge{fill:none;stroke:currentColor;stroke-width:1.5}.bar{fill:currentColor;opacity:.75}"
    ".heat{fill:currentColor;shape-rendering:crispEdges}.whisker{stroke:var(--fg)}"
    ".limit{stroke:var(--critical);stroke-dasharray:6 4}\n"
    ".key{display:inline-block;width:1.4em;height:.8em;background:var(--cpu);margin:0 .3em 0 .8em}\n"
    "summary{cursor:pointer;margin:.6rem 0}.node>summary{font-weight:600}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:.15rem .7rem;border-bottom:1px solid var(--line);text-align:right}.text{text-align:left}\n"
    "section+section{border-top:2px solid var(--line);margin-top:2rem}\n";

void html_text(struct buf *out, const char *text)
{
    char *masked = secrets_masked(secrets_shared(), text ? text : "-");
    for (text = masked; *text;) {
        const char *start = text;
        uint32_t code = text_decode(&text);
        if (text_is_hidden(code))
            buf_putc(out, '?');
        else if (strchr("&<>\"'", *start))
            buf_printf(out, "&#%d;", *start);
        else
            buf_add(out, start, (size_t)(text - start));
    }
    free(masked);
}

void html_element(struct buf *out, const char *opening, const char *text)
{
    buf_printf(out, "<%s>", opening);
    html_text(out, text);
    buf_printf(out, "</%.*s>", (int)strcspn(opening, " "), opening);
}

void html_elementf(struct buf *out, const char *opening, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    html_element(out, opening, text);
    free(text);
}

void html_page(struct buf *out, const char *title, const char *body)
{
    buf_puts(out, "<!DOCTYPE html>\n<html lang=\"");
    /* TRANSLATORS: the code of the language that this catalogue is in. */
    html_text(out, _("en"));
    buf_puts(out,
             "\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
             "'unsafe-inline'\">\n<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n");
    html_element(out, "title", title);
    buf_printf(out,
               "\n<style>\n%s</style>\n</head>\n<body>\n%s\n<p class=dim>" PACKAGE_STRING
               "</p>\n</body>\n</html>\n",
               style, body);
}
