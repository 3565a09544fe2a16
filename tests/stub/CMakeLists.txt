easy_test(stub_tests . LABEL sanitize easy_stub easy_roles)
add_dependencies(stub_tests streaming_stub)
