"""What a run leaves for people to read: charts, the Allure report, a summary and JUnit XML."""
