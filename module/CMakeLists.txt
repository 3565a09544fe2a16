add_library(easy_abi INTERFACE)
target_include_directories(easy_abi INTERFACE include)
