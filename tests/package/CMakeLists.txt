# Scripts, as they type what the manual tells a user to.
foreach(claim TheDebServes AHostInCBuildsAgainstAnInstallation ACloneBuildsAndServes)
  add_test(NAME SlowPackageTest.${claim} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/PackageTest.sh ${claim} ${PROJECT_BINARY_DIR})
  # The clone takes its objects from ccache, and has time to compile them if they are not there.
  set_tests_properties(SlowPackageTest.${claim} PROPERTIES LABELS slow TIMEOUT 1500)
endforeach()
