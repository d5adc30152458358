#include "xmlparse.c"
#undef buffer
#undef bufferPtr
#undef userData
#undef encoding
#undef initEncoding
#undef ns
#undef position
#undef atts
#include "xmlrole.c"
#include "xmltok.c"
#include <stdio.h>

static void open_tag(void *depth, const XML_Char *name, const XML_Char **attributes) {
  printf("%*s%s", 2 * (*(int *)depth)++, "", name);
  for (; *attributes; attributes += 2) printf(" %s=%s", attributes[0], attributes[1]);
  puts("");
}

static void close_tag(void *depth, const XML_Char *name) { --*(int *)depth; }

int main(void) {
  static const char text[] = "<!DOCTYPE a [<!ENTITY e 'x'><!ATTLIST b k CDATA 'd'>]>"
                             "<a xmlns:n='u'><b/><n:c v='&e;1'><b k='2'>text</b></n:c></a>";
  int depth = 0;
  XML_Parser parser = XML_ParserCreateNS(NULL, '|');
  XML_SetUserData(parser, &depth);
  XML_SetElementHandler(parser, open_tag, close_tag);
  int status = XML_Parse(parser, text, sizeof text - 1, 1);
  XML_ParserFree(parser);
  return status != XML_STATUS_OK;
}
