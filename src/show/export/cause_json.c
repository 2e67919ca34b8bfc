#include "show/export/cause_json.h"

#include "util/units.h"

void cause_json(struct json *json, const struct cause *cause)
{
    if (!cause) {
        json_null(json, "cause");
        return;
    }
    json_object(json, "cause");
    json_string(json, "code", cause_code_name(cause->code));
    json_string(json, "side", cause_side_name(cause->side));
    json_string(json, "brief", cause->brief);
    json_string(json, "subject", cause->subject);
    json_string(json, "message", cause->message);
    json_string(json, "remedy", cause->remedy);
    json_string(json, "link", cause->link);
    json_count(json, "script_line", cause->script_line ? cause->script_line : UNKNOWN);
    json_array(json, "evidence");
    VEC_EACH (line, &cause->evidence) {
        json_object(json, NULL);
        json_string(json, "file", line->file);
        json_count(json, "line", line->line);
        json_string(json, "text", line->text);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}
