FROM python:3.15-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --disable-pip-version-check .

# Set PUBLIC_URL to the address that visitors will use. Hosts that choose the port set PORT.
ENV PORT=8501 HOME=/tmp
USER 1000:1000
WORKDIR /tmp
EXPOSE 8501

HEALTHCHECK --start-period=20s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=5); c.request('GET', '/_stcore/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["sh", "-c", "exec regression-lab --public \"${PUBLIC_URL:-http://localhost:$PORT}\""]
