#pragma once

#include "streaming_stub/api/HttpClient.h"
#include "tests/stub/Host.h"

namespace easy::test {

// A headless Chromium that can reach only 127.0.0.1, driven through chromedriver. Elements are named by CSS
// selectors. What cannot be done throws.
class Browser {
 public:
  Browser();
  ~Browser();

  // Sets what the page takes for its window, in CSS pixels.
  void Resize(int width, int height);
  void PreferDark(bool isDark);
  void Open(const std::string& url);

  // Gives what the function body returns.
  Json Run(const std::string& script, const Json& arguments = Json::array());
  // What is shown in each match, with | between them and single spaces for all white space.
  std::string Text(const std::string& selector);
  // Waits for that text to be as wanted, and otherwise tells what it was.
  testing::AssertionResult Shows(const std::string& selector, const testing::Matcher<std::string>& wanted);

  // Both wait until a person could.
  void Click(const std::string& selector) { Act(selector, "/click", Json::object()); }
  void Type(const std::string& selector, const std::string& keys) {
    Act(selector, "/value", {{"text", keys}});
  }

  std::string Clipboard();

  // Since the last time: the URLs that pages asked for, and what they wrote to the console.
  std::vector<std::string> Requests();
  std::vector<std::string> Complaints();

 private:
  Json Try(const std::string& path, const Json& body);
  Json Must(const std::string& path, const Json& body);
  void Act(const std::string& selector, const std::string& action, const Json& body);

  const TempDir fFolder;
  const uint16_t fPort = FreePort();
  ChildProcess fDriver;
  stub::HttpClient fClient;
  std::string fSession = "/session";
};

}  // namespace easy::test
