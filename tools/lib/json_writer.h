/* SPDX-License-Identifier: MIT */
/* Shorthand for building JSON with json-c. Each adds a member to an object. */
#ifndef JSON_WRITER_H
#define JSON_WRITER_H

#include <json.h>
#include <stdbool.h>

void json_add_count(struct json_object *to, const char *key, uint64_t count);
void json_add_bool(struct json_object *to, const char *key, bool value);
/* NULL becomes null. */
void json_add_text(struct json_object *to, const char *key, const char *text);
/* As people would write it: 0.1, not 0.10000000000000001. NAN becomes null. */
void json_add_decimal(struct json_object *to, const char *key, double value);
/* The size of a grid or block: [x, y, z]. */
void json_add_shape(struct json_object *to, const char *key,
		    const uint32_t sizes[3]);

/* These return the new, empty member. */
struct json_object *json_add_object(struct json_object *to, const char *key);
struct json_object *json_add_array(struct json_object *to, const char *key);

/* Valid as long as the object. */
const char *json_indented(struct json_object *object);

/* For reading back: a member as text, or "" if there is none. */
static inline const char *text_in(struct json_object *of, const char *key)
{
	return json_object_get_string(json_object_object_get(of, key)) ?: "";
}

/* Likewise an element of a member, or NULL if that is no array or too short. */
static inline struct json_object *element_in(struct json_object *of,
					     const char *key, size_t index)
{
	struct json_object *array = json_object_object_get(of, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_get_idx(array, index) :
		       NULL;
}

#endif
