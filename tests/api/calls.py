from django.core.files.base import ContentFile

JSON = "application/json"


def send(api, route, data, name="file.txt", headers=None, **fields):
    return api.post(f"/api/v1/{route}", {"file": ContentFile(data, name), **fields}, headers=headers)


def problem(response):
    assert response["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["detail"]


def walk(api, url, between=lambda: None):
    results = []
    while url:
        response = api.get(url)
        assert response.status_code == 200, response.content
        results, url = results + response.json()["results"], response.json()["next"]
        between()
    return results
