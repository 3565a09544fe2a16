easy_test(stub_tests . LABEL sanitize easy_stub easy_roles)
if(TARGET stub_tests)
  add_dependencies(stub_tests streaming_stub)
endif()
