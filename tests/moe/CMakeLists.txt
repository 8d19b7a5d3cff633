add_executable(tilebook-moe-tests entry_test.cpp reference_test.cpp)
target_link_libraries(tilebook-moe-tests PRIVATE tilebook_doctest tilebook_simulator
  tilebook_grouped_gemm_stages tilebook_moe_up_stages tilebook_quantize_stages
  tilebook_moe_dact_reference tilebook_moe_layer_reference)
add_test(NAME moe/entries COMMAND tilebook-moe-tests)

# The simulator only prints what it finds in a kernel, with the place.
set(finding "  at kernels/")

# These go through the chapter's own problem definitions, so they also run on a card.
add_executable(tilebook-moe-problem-tests checks_test.cpp replay_test.cpp)
target_link_libraries(tilebook-moe-problem-tests PRIVATE tilebook_doctest tilebook_runner)
foreach(card IN ITEMS 90 100)
  add_test(NAME moe/problems-sm${card} COMMAND tilebook-moe-problem-tests
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/lib/simulator")
  set_tests_properties(moe/problems-sm${card} PROPERTIES FAIL_REGULAR_EXPRESSION "${finding}"
    ENVIRONMENT "LD_PRELOAD=./libcudart.so.13;TILEBOOK_SIM_CARD=${card}")
endforeach()

# The simulator runs one stream after the other, so this shows only that the program works.
add_test(NAME moe/alongside COMMAND tilebook-alongside 16 WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/lib/simulator")
set_tests_properties(moe/alongside PROPERTIES ENVIRONMENT LD_PRELOAD=./libcudart.so.13
  PASS_REGULAR_EXPRESSION " 0 .* us\n +8 .* us\n" FAIL_REGULAR_EXPRESSION "error|warning|${finding}")

add_python_test(moe/configurations tests.moe.test_configurations)
