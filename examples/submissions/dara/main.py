input()
least, *_, most = sorted(int(word) for word in input().split())
print(most - least)
