add_executable(app ../../consumer/app/shared_pool/main.cpp)  # never built
string(REPLACE " " ";" libraries "${LINK}")
target_link_libraries(app PRIVATE ${libraries})
