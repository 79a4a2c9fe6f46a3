// Runs the tests that the orders name, in the place of any main(). resolvers/unit-tests.md describes its records.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

namespace {
using std::string;
using Key = std::pair<string, string>;
constexpr size_t MESSAGE_LENGTH = 2000;

struct Orders {
    string mark;
    std::map<Key, std::set<int>> ended;
    int out = dup(1), err = dup(2);

    Orders() {
        const char *path = ".judgeport/orders";
        std::ifstream file(path);
        getline(file, mark);
        for (string line; getline(file, line);) {
            std::istringstream fields(line);
            Key key;
            fields >> key.first >> key.second;
            auto &indexes = ended[key];
            for (int index; fields >> index;) indexes.insert(index);
        }
        unlink(path);
    }
};
// Before the submission's own globals are made.
Orders orders __attribute__((init_priority(101)));

string json(const string &text) {
    string result = "\"";
    for (unsigned char letter : text) {
        char escape[7];
        snprintf(escape, sizeof escape, "\\u%04x", letter);
        result += letter < ' ' || letter == '"' || letter == '\\' ? string(escape) : string(1, letter);
    }
    return result + '"';
}

void record(const string &fields) {
    std::cout.flush();
    fflush(nullptr);
    dprintf(orders.err, "%s", orders.mark.c_str());
    dprintf(orders.out, "%s[%s]\n", orders.mark.c_str(), fields.c_str());
}

string unit_of(const testing::TestSuite &suite) {
    string name = suite.name();
    return suite.type_param() ? name.substr(0, name.rfind('/')) : name;
}

struct Listener : testing::EmptyTestEventListener {
    std::map<const testing::TestInfo *, string> scopes;

    void OnTestSuiteStart(const testing::TestSuite &suite) override {
        record("\"begin\",[" + json(unit_of(suite)) + "]");
    }

    void OnTestStart(const testing::TestInfo &test) override { record("\"begin\"," + scopes[&test]); }

    void OnTestEnd(const testing::TestInfo &test) override {
        const testing::TestResult &result = *test.result();
        string verdict = result.Failed() ? "wrong_answer" : result.Skipped() ? "skipped" : "accepted", message;
        for (int at = 0; at < result.total_part_count() && message.size() < MESSAGE_LENGTH; at++) {
            const testing::TestPartResult &part = result.GetTestPartResult(at);
            if (part.passed()) continue;
            string said = part.summary();
            message += (message.empty() ? "" : "\n") + said.substr(0, said.find_last_not_of('\n') + 1);
            if (part.file_name() && *part.file_name())
                message += string("\nat ") + part.file_name() + ":" + std::to_string(part.line_number());
            else if (part.failed() && said.find("C++ exception") != string::npos)
                verdict = "runtime_error";
        }
        if (result.Failed() && test.value_param()) message += string("\nwith GetParam() = ") + test.value_param();
        record("\"end\"," + scopes[&test] + "," + json(verdict) + "," + json(message.substr(0, MESSAGE_LENGTH)));
    }
};
}

extern "C" int __wrap_main(int argc, char **argv) {
    testing::InitGoogleMock(&argc, argv);
    testing::UnitTest &all = *testing::UnitTest::GetInstance();
    auto listener = new Listener;
    std::map<Key, int> counts;
    string filter;
    for (int each = 0; each < all.total_test_suite_count(); each++) {
        const testing::TestSuite &suite = *all.GetTestSuite(each);
        for (int at = 0; at < suite.total_test_count(); at++) {
            const testing::TestInfo *test = suite.GetTestInfo(at);
            string name = test->name();
            Key key(unit_of(suite), name.substr(0, name.find('/')));
            int index = counts[key]++;
            if (!orders.ended.count(key) || orders.ended[key].count(index)) continue;
            listener->scopes[test] = "[" + json(key.first) + "," + json(key.second) + "," + std::to_string(index) + "]";
            filter += string(suite.name()) + "." + name + ":";
        }
    }
    for (auto &[key, ended] : orders.ended)
        record("\"count\"," + json(key.first) + "," + json(key.second) + "," + std::to_string(counts[key]));
    GTEST_FLAG_SET(filter, filter.empty() ? "-*" : filter);
    delete all.listeners().Release(all.listeners().default_result_printer());
    all.listeners().Append(listener);
    int status = RUN_ALL_TESTS();
    record("\"done\"");
    _exit(status);
}
