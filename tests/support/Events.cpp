#include "tests/support/Events.h"

namespace easy::test {
namespace {

std::string Describe(const Easy_Event& event) {
  const std::string channel = event.channel != 0 ? std::to_string(event.channel) : "";
  std::string words(View(event.type));
  for (const Easy_Text word :
       {event.serial, Text(channel), event.node, event.former_node, event.site, event.kind}) {
    if (word.size > 0) words.append(" ").append(View(word));
  }
  return words;
}

}  // namespace

Answer<EventPage> ListEvents(LoadedModule& module, const std::string& cursor, int64_t limit, int64_t waitMs) {
  const Easy_ListEvents_Params params{sizeof params, Text(cursor), limit, waitMs};
  Answer<EventPage> answer;
  static_cast<Outcome&>(answer) =
      module.Send(Easy_ListEvents_Role, &params, nullptr, [&answer](const void* result) {
        const auto& page = *static_cast<const Easy_ListEvents_Result*>(result);
        answer.value = {{}, std::string(View(page.next_cursor)), page.missed};
        for (size_t i = 0; i < page.events.count; ++i)
          answer.value.events.push_back(Describe(At<Easy_Event>(page.events, i)));
      });
  return answer;
}

Words AllEvents(LoadedModule& module, const std::string& start) {
  Words all;
  for (Answer<EventPage> page = ListEvents(module, "", 1000); !page->events.empty();
       page = ListEvents(module, page->nextCursor, 1000)) {
    for (const std::string& event : page->events) {
      if (event.starts_with(start)) all.push_back(event);
    }
  }
  return all;
}

}  // namespace easy::test
