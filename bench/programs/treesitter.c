#include "lib.c"

/* No grammar is linked, so this drives the parts of the parser that need none. */
int main(void) {
  TSParser *parser = ts_parser_new();
  TSRange ranges[] = {{{0, 0}, {1, 0}, 0, 10}, {{2, 0}, {3, 0}, 20, 30}};
  uint32_t count = 0;
  int accepted = ts_parser_set_included_ranges(parser, ranges, 2);
  const TSRange *kept = ts_parser_included_ranges(parser, &count);
  printf("%d %u %u %d\n", accepted, count, kept[1].end_byte, ts_parser_parse_string(parser, NULL, "x", 1) == NULL);
  ts_parser_delete(parser);
  ts_query_cursor_delete(ts_query_cursor_new());
}
