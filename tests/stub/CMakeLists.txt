# ThreadSanitizer takes the host's deferred changes to epoll for races, so the host is left to the other two.
if(NOT EASY_SANITIZE STREQUAL thread)
  easy_test(stub_tests . LABEL sanitize easy_stub easy_roles)
  add_dependencies(stub_tests streaming_stub)
endif()
